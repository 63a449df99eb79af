"""The encoding mechanisms' expected values, checked against byte offsets, json and rfc8785."""

import json
from bisect import bisect_left
from itertools import accumulate

import rfc8785

from support.oracle import oracle


@oracle("character-split-between-chunks")
def test_decode_chunks(chunks):
    """Decode the whole stream, then file each character under the chunk of its last byte."""
    blocks = [bytes.fromhex(chunk) for chunk in chunks]
    ends = list(accumulate(map(len, blocks)))
    pieces = [""] * len(blocks)
    offset = 0
    for char in b"".join(blocks).decode("utf-8", "surrogateescape"):
        damaged = char == "\udcff"
        # Any other stray byte breaks the contract, and fails to encode here.
        offset += 1 if damaged else len(char.encode("utf-8"))
        pieces[bisect_left(ends, offset)] += "\ufffd" if damaged else char
    return pieces


@oracle("surrogate-halves-decoded-apart")
def test_code_points(body):
    assert not any("\ud800" <= char <= "\udfff" for char in body)
    return [f"U+{ord(char):04X}" for char in json.loads(f'"{body}"')]


def refuse_float(text):
    raise AssertionError(f"{text} is not an integer")


@oracle("canonical-keys-in-code-point-order")
def test_canonical(value):
    json.loads(json.dumps(value), parse_float=refuse_float)
    # rfc8785 itself refuses lone surrogates and integers of 2**53 or more.
    return rfc8785.dumps(value).decode("utf-8")
