"""Files of samples, and their results."""

import json

from failuremap import Progress
from support.archives import ATTEMPT, FAILURE, REPAIR

SAMPLES = "samples.jsonl"
RESULTS = "samples.jsonl_results.jsonl"
WRONG = "def solve(x):\n    return -1\n"


def line(source, task_id="FA-00001", **more):
    return json.dumps({"task_id": task_id, "solution": source, **more})


def write_samples(archive, lines):
    return archive.write(SAMPLES, "".join(f"{each}\n" for each in lines))


def read_results(archive):
    return [json.loads(row) for row in (archive.root / RESULTS).read_bytes().splitlines()]


def graded(archive, lines, *flags, code=0):
    """What the command printed, and the rows that it wrote."""
    write_samples(archive, lines)
    result = archive.run("grade", SAMPLES, "--jobs", "1", *flags)
    assert result.code == code, result.err
    return result, read_results(archive)


def slow_lines(count):
    """Samples that all differ, and take long enough to be interrupted."""
    sources = [(REPAIR, FAILURE, ATTEMPT, WRONG)[number % 4] for number in range(count)]
    return [line(f"import time\ntime.sleep(0.01)  # {n}\n{text}") for n, text in enumerate(sources)]


class AtThirdSample(Progress):
    def __init__(self, act):
        self.act = act

    def start(self, what, total):
        self.left = 3 if what == "Grading samples" else -1

    def advance(self, count):
        self.left -= count
        if self.left == 0:
            self.act()


def interrupt():
    raise KeyboardInterrupt
