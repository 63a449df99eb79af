"""Turns an independent model of a contract into a test of a mechanism's expected values."""

import builtins
import json
from pathlib import Path

import pytest

CASES = Path(__file__).parents[2] / "cases"


def oracle(mechanism, fixtures=None):
    """Decorate `test_<name>(*arguments)`, which computes the answer, to check every fixture.

    A script-form mechanism has no fixtures.json, so it passes `fixtures`: a function from its
    folder to the same structure.
    """

    def decorate(answer):
        def test():
            (folder,) = CASES.glob(f"*/{mechanism}")
            variants = (fixtures or read_fixtures)(folder)
            assert variants
            for number, variant in variants.items():
                for fixture in variant:
                    check(answer, fixture, f"variant {number}: {fixture['label']}")

        return test

    return decorate


def read_fixtures(folder):
    return json.loads((folder / "fixtures.json").read_text(encoding="utf-8"))


def check(answer, fixture, where):
    arguments = fixture["args"] if "args" in fixture else [fixture["input"]]
    if "raises" in fixture:
        with pytest.raises(getattr(builtins, fixture["raises"])):
            answer(*arguments)
    elif "tolerance" in fixture:
        close = pytest.approx(fixture["expected"], abs=fixture["tolerance"], rel=0)
        assert answer(*arguments) == close, where
    else:
        # As JSON text, tuples count as lists and True differs from 1.
        actual = json.dumps(answer(*arguments), sort_keys=True)
        assert actual == json.dumps(fixture["expected"], sort_keys=True), where
