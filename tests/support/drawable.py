"""Mechanisms with a contract.py, in both graded forms, and replies to them."""

from support.archives import REPAIR
from support.samples import WRONG, line
from support.wheels import make_wheel, only_from

SECRET_CONTRACT = "hush_contract_5d1e"
HEAD = f"from hypothesis import strategies as st\n{SECRET_CONTRACT} = st.integers(7000, 7999)\n"
CONTRACT = f"{HEAD}inputs = st.tuples({SECRET_CONTRACT})\n"
STATEMENTS = f"""{HEAD}statements = {SECRET_CONTRACT}.map("Box({{}}).twice()".format)
inputs = st.lists(statements, min_size=1, max_size=2)
"""
LOOKUP = "solve = {3: 6, 0: 0, 2: 4}.get\n"
BOX = """\
import factor
from parts import Base

class Box(Base):
    def twice(self):
        return {}
""".format
BOX_REPAIR, BOX_LOOKUP = BOX("self.x * factor.N"), BOX("6")
# For each mechanism of `add_both`: a right reply, a lookup table, and a wrong one.
LINES = [
    *(line(each) for each in (REPAIR, LOOKUP, WRONG)),
    *(line(each, "FA-00002") for each in (BOX_REPAIR, BOX_LOOKUP, BOX("0"))),
]
PASSED = [True, False, False] * 2


def add_box(archive, wheels, patch, **parts):
    """Example form, with a support file and an environment."""
    make_wheel(wheels, "factor", "1.0", "N = 2\n")
    only_from(wheels, patch)
    archive.configure('[environments.mine]\npackages = ["factor"]')
    base = "class Base:\n    def __init__(self, x):\n        self.x = x\n"
    archive.write("cases/box/support/parts.py", base)
    sources = {"failure": BOX("self.x + factor.N"), "attempt": None, "repair": BOX_REPAIR}
    examples = "three\n>>> Box(3).twice()\n6\n"
    archive.add_examples("box", examples, front='environment = "mine"', **sources, **parts)


def add_both(archive, wheels, patch):
    archive.add(contract=CONTRACT)
    add_box(archive, wheels, patch, contract=STATEMENTS)
