"""How each form's fixtures and variants are read."""

from typing import Protocol

from failuremap.archive.forms import function, script
from failuremap.model import Fixture, Form


class Reader(Protocol):
    def read_fixtures(
        self, text: str | None, file: str, numbers: list[int]
    ) -> dict[int, list[Fixture]]:
        """Each variant's fixtures, from the text of fixtures.json if there is one."""

    def variant_sources(self, source: str, file: str, numbers: list[int]) -> dict[int, str]:
        """An implementation's source as each variant runs it."""


READERS: dict[Form, Reader] = {"function": function, "script": script}
