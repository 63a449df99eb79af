"""Splits a long list into shards whose membership is stable."""

import zlib
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import TypeVar

T = TypeVar("T")


def shards(
    items: Sequence[T], name: Callable[[T], str], weight: Callable[[T], int], capacity: int
) -> Iterator[tuple[str, list[T]]]:
    """Labelled, non-empty shards that each weigh at most `capacity`, unless one item is heavier.

    A shard that is too heavy is halved by the next bit of its names' hashes, so adding or
    removing an item changes one shard and leaves the others as they were. Order is kept.
    """

    # Read from its lowest bit, a hash sorts so that each shard is one stretch of `ranked`.
    hashes = [f"{zlib.crc32(name(item).encode()):032b}"[::-1] for item in items]
    ranked = sorted(range(len(items)), key=hashes.__getitem__)
    before = [0, *accumulate([weight(items[at]) for at in ranked])]

    def split(bits: str, start: int, stop: int) -> Iterator[tuple[str, list[T]]]:
        if stop - start > 1 and len(bits) < 32 and before[stop] - before[start] > capacity:
            middle = bisect_left(ranked, bits + "1", start, stop, key=hashes.__getitem__)
            yield from split(bits + "0", start, middle)
            yield from split(bits + "1", middle, stop)
        elif start < stop:
            yield bits or "all", [items[at] for at in sorted(ranked[start:stop])]

    return split("", 0, len(items))
