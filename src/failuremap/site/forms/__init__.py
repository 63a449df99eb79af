"""How each form appears on a page and in a bundle."""

from typing import Protocol

from failuremap.model import Form, Record
from failuremap.site.forms import function, script
from failuremap.site.highlight import Stretch


class View(Protocol):
    COMMAND: str  # runs an implementation in the bundle
    PRINTED: str  # says when an implementation's own output was printed

    def inputs(self, record: Record, named: bool = True) -> list[str]:
        """The text of each fixture's input, or none at all where they are not known.

        Pages of earlier releases have it without the arguments' names.
        """

    def stretches(self, source: str) -> list[Stretch]:
        """The source in parts, of which a listing folds those that have a title."""

    def shared_files(self, record: Record) -> dict[str, str]:
        """Texts by file name, which the page folds under the failure's listing."""

    def bundle_files(self, record: Record) -> dict[str, bytes]:
        """What a bundle needs beside the sources and the record."""


VIEWS: dict[Form, View] = {"function": function, "script": script}
VIEWS |= {"examples": script, "pytest": script}
