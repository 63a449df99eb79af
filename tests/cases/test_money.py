"""The money mechanisms' expected values, checked against decimal and an exhaustive search."""

import re
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction
from itertools import product
from math import ceil, floor

from support.oracle import oracle


def rounded(amount, places):
    # Decimal's ROUND_HALF_UP sends halves away from zero.
    return Decimal(amount).quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)


@oracle("half-cent-rounds-down")
def test_to_cents(amount):
    assert len(amount) <= 25
    whole, point, fraction = amount.removeprefix("-").partition(".")
    runs = [whole, fraction] if point else [whole]
    if not all(run.isascii() and run.isdigit() for run in runs):
        raise ValueError("not a plain decimal")
    return int(rounded(amount, 2).scaleb(2))


@oracle("leftover-cents-go-to-first-shares")
def test_allocate(total, weights):
    """Try every way of rounding the quotas, and keep the one closest to them."""
    assert all(type(number) is int for number in [total, *weights])
    if min([total, *weights]) < 0 or not any(weights):
        raise ValueError("nothing to split by")
    quotas = [Fraction(total * weight, sum(weights)) for weight in weights]

    def distance(shares):
        return sum(abs(share - quota) for share, quota in zip(shares, quotas, strict=True))

    # Rounding up comes first and min() keeps the first of equals, so ties favour early shares.
    roundings = product(*[(ceil(quota), floor(quota)) for quota in quotas])
    return min((shares for shares in roundings if sum(shares) == total), key=distance)


@oracle("rounded-fraction-loses-its-carry")
def test_to_fixed(amount, places):
    assert re.fullmatch(r"-?(0|[1-9][0-9]*)\.[0-9]+", amount) and len(amount) <= 25
    assert 1 <= places <= 8
    return format(rounded(amount, places), "f")
