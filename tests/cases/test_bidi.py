"""Expected values of the bidirectional text cases, from python-bidi and from brute force."""

import unicodedata
from functools import cmp_to_key

from bidi import get_base_level
from bidi.algorithm import reorder_resolved_levels

from support.oracle import oracle

INITIATORS = ("LRI", "RLI", "FSI")
CHARACTER_OF_CLASS = {
    unicodedata.bidirectional(character): character
    for character in "a1 !\u05d0\u0627\u0661\u202a\u202b\u202c\u2066\u2067\u2068\u2069"
}


def matching_pdi(classes, start):
    """The position that closes the isolate opened at `start`, or the length of the text."""
    for end in range(start + 1, len(classes)):
        span = classes[start : end + 1]
        if span.count("PDI") == sum(name in INITIATORS for name in span):
            return end
    return len(classes)


@oracle("fsi-run-sequences")
def test_fsi_run_sequences(text, levels, paragraph_level):
    """Links each character to its successor, without level runs or a stack."""
    classes = text.split()
    assert len(classes) == len(levels)
    assert paragraph_level in (0, 1)
    assert all(level >= paragraph_level for level in levels)
    successor = {i: i + 1 for i in range(len(levels) - 1) if levels[i] == levels[i + 1]}
    for start, name in enumerate(classes):
        if name in INITIATORS:
            end = matching_pdi(classes, start)
            assert all(level > levels[start] for level in levels[start + 1 : end])
            if end < len(classes):
                assert levels[end] == levels[start]
                successor[start] = end

    level_at = dict(enumerate(levels))

    def side(inside, outside):
        higher = max(level_at[inside], level_at.get(outside, paragraph_level))
        return "R" if higher & 1 else "L"

    sequences = []
    for first in sorted(level_at.keys() - successor.values()):
        chain = [first]
        while chain[-1] in successor:
            chain.append(successor[chain[-1]])
        last = chain[-1]
        following = None if classes[last] in INITIATORS else last + 1
        sequences.append([side(first, first - 1), chain, side(last, following)])
    return sequences


@oracle("direction-from-isolate")
def test_direction_from_isolate(text):
    return get_base_level("".join(CHARACTER_OF_CLASS[name] for name in text.split()))


@oracle("words-swapped-round-number")
def test_words_swapped_round_number(text, levels):
    """Reverses nothing: two characters trade sides if the lowest level between them is odd."""
    assert len(text) == len(levels) > 0

    def compare(i, j):
        lowest = int(min(levels[min(i, j) : max(i, j) + 1]))
        return j - i if lowest % 2 else i - j

    return "".join(text[i] for i in sorted(range(len(text)), key=cmp_to_key(compare)))


@oracle("stranded-whitespace")
def test_stranded_whitespace(lines, levels, paragraph_level):
    assert paragraph_level in (0, 1)
    assert len("".join(lines)) == len(levels)
    assert all(int(level) >= paragraph_level for level in levels)
    remaining = map(int, levels)
    result = []
    for line in lines:
        assert line.replace("\t", " ").isprintable() and line.isascii()
        cells = [{"orig": unicodedata.bidirectional(c), "level": next(remaining)} for c in line]
        # The library sets each cell's level and then reorders the list, so it gets a copy.
        reorder_resolved_levels({"base_level": paragraph_level, "chars": cells[:]}, debug=False)
        result.append("".join(str(cell["level"]) for cell in cells))
    return result
