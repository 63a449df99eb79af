"""Expected values of the sketch cases, from models that keep every item, and from mmh3."""

import heapq
import math
from fractions import Fraction

import mmh3

from support.oracle import oracle


@oracle("kmv-full-sketch")
def test_kmv_full_sketch(k, left, right):
    """Works on the whole streams, so it also checks that merging sketches loses nothing."""
    assert k >= 2
    assert all(1 <= value <= 1000 for value in left + right)

    def count(values):
        for threshold in range(1, 1001):
            if sum(value <= threshold for value in values) == k:
                return math.floor((k - 1) / Fraction(threshold, 1000))
        return len(values)

    either, both = {*left, *right}, set(left) & set(right)
    sample = heapq.nsmallest(k, either)
    share = sum(Fraction(1, len(sample)) for value in sample if value in both)
    return {
        "left": count(set(left)),
        "right": count(set(right)),
        "union": count(either),
        "intersection": math.floor(share * count(either)),
    }


@oracle("bloom-counter-wrap")
def test_bloom_counter_wrap(bits, slots, changes):
    """Keeps the keys themselves instead of counters."""
    assert bits >= 1
    assert all(own and len(set(own)) == len(own) for own in slots.values())
    held, stuck = [], set()
    for sign, key in changes.split():
        # `remove` raises if the fixture takes out a key that is not there.
        {"+": held.append, "-": held.remove}[sign](key)
        in_use = [slot for name in held for slot in slots[name]]
        stuck |= {slot for slot in in_use if in_use.count(slot) == int("1" * bits, 2)}
    occupied = stuck.union(*(slots[name] for name in held))
    reported = sorted(key for key, own in slots.items() if occupied.issuperset(own))
    assert set(held) <= set(reported)
    return reported


@oracle("hyperloglog-inflated-merge")
def test_hyperloglog_inflated_merge(precision, shards):
    """Never merges: reads each register off the smallest hash that any shard sent to it."""
    hashes = [bits for shard in shards for bits in shard]
    assert 1 <= precision <= 7
    assert all(len(bits) == 8 and set(bits) <= {"0", "1"} for bits in hashes)
    width = 8 - precision
    registers = [0] * (1 << precision)
    for bits in sorted(hashes, reverse=True):
        index, rest = divmod(int(bits, 2), 1 << width)
        registers[index] = width - rest.bit_length() + 1
    return registers


@oracle("murmur3-signed-tail")
def test_murmur3_signed_tail(text, seed):
    assert 0 <= seed < 2**32
    return mmh3.hash(text.encode("utf-8"), seed, signed=False)
