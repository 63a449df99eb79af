"""Keeps variants' compiled statements, since every implementation and reply meets the same ones."""

import hashlib

MOST_VARIANTS = 1000


class KeptStatements:
    def __init__(self) -> None:
        self.codes: dict[bytes, bytes] = {}  # the oldest first

    def get(self, fixtures: list[list[str]]) -> bytes:
        """Empty if they are not kept."""
        return self.codes.get(digest(fixtures), b"")

    def put(self, fixtures: list[list[str]], code: bytes) -> None:
        self.codes[digest(fixtures)] = code
        if len(self.codes) > MOST_VARIANTS:
            del self.codes[next(iter(self.codes))]


def digest(fixtures: list[list[str]]) -> bytes:
    return hashlib.sha256(ascii(fixtures).encode()).digest()
