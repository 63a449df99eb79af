"""How each form appears on a page and in a bundle."""

from typing import Protocol

from failuremap.model import Form, Record
from failuremap.site.forms import function, script


class View(Protocol):
    COMMAND: str  # runs an implementation in the bundle
    FOLDS_DATA: bool  # whether a listing sets long literals aside
    PRINTED: str  # says when an implementation's own output was printed

    def inputs(self, record: Record) -> list[str]:
        """The text of each fixture's input, or none at all where they are not known."""

    def bundle_files(self, record: Record) -> dict[str, bytes]:
        """What a bundle needs beside the sources and the record."""


VIEWS: dict[Form, View] = {"function": function, "script": script}
