import re
from pathlib import Path

from support.oracle import CASES


def test_every_mechanism_has_an_oracle():
    tests = "".join(path.read_text("utf-8") for path in Path(__file__).parent.glob("test_*.py"))
    mechanisms = {path.parent.name for path in CASES.rglob("case.md")}
    assert mechanisms == set(re.findall(r'^@oracle\("([^"]+)"', tests, re.MULTILINE))
