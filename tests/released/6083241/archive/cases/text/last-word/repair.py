import json
import sys

N = 1
TABLE = [
    [("trailing space", "a b ", "b"), ("one word", "c", "c")],
    [("two spaces", "d e  ", "e")],
]


def solve(line):
    return line.split()[-1]


seen = []
for label, given, expected in TABLE[N - 1]:
    got = solve(given)
    seen.append({"check": label, "actual": got, "expected": expected, "passed": got == expected})
passed = all(each["passed"] for each in seen)
print(json.dumps({"observations": seen, "passed": passed}))
sys.exit(0 if passed else 1)
