from cmath import phase
from fractions import Fraction
from itertools import combinations, pairwise
from math import gcd, tau

from support.oracle import oracle


def grid_points(start, end):
    """Every point with whole coordinates on a segment."""
    dx, dy = end[0] - start[0], end[1] - start[1]
    steps = gcd(dx, dy)
    assert steps, "a segment needs two different ends"
    return {(start[0] + dx // steps * i, start[1] + dy // steps * i) for i in range(steps + 1)}


def share_a_point(a, b, c, d):
    if grid_points(a, b) & grid_points(c, d):
        return True
    # Parallel segments that meet share an end, found above. For the rest, solve
    # a + t (b - a) = c + u (d - c) by Cramer's rule.
    (px, py), (qx, qy), (rx, ry) = ((n[0] - m[0], n[1] - m[1]) for m, n in ((a, b), (d, c), (a, c)))
    determinant = px * qy - qx * py
    if determinant == 0:
        return False
    t = Fraction(rx * qy - qx * ry, determinant)
    u = Fraction(px * ry - rx * py, determinant)
    return 0 <= t <= 1 and 0 <= u <= 1


@oracle("ray-through-vertex")
def test_ray_through_vertex(polygon, point):
    edges = list(pairwise([*polygon, polygon[0]]))
    assert len(edges) >= 3
    assert not any(tuple(point) in grid_points(*edge) for edge in edges)
    for one, other in combinations(edges, 2):
        if one[1] == other[0] or other[1] == one[0]:
            assert len(grid_points(*one) & grid_points(*other)) == 1
        else:
            assert not share_a_point(*one, *other)
    # No ray at all: seen from inside, the outline goes once around the point.
    centre = complex(*point)
    angle = sum(phase((complex(*b) - centre) / (complex(*a) - centre)) for a, b in edges)
    return round(angle / tau) != 0


@oracle("collinear-segments-always-meet")
def test_collinear_segments_always_meet(first, second):
    return share_a_point(*first, *second)
