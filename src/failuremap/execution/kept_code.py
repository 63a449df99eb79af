"""Keeps compiled statements and support, since every implementation and reply meets the same."""

import hashlib
import marshal
from typing import Any

from failuremap.model import SharedFiles

MOST_BYTES = 32 << 20


class KeptCode:
    def __init__(self) -> None:
        self.codes: dict[bytes, bytes] = {}  # the oldest first
        self.size = 0

    def get(self, key: bytes) -> bytes:
        """Empty if it is not kept."""
        return self.codes.get(key, b"")

    def put(self, key: bytes, code: bytes) -> None:
        self.size += len(code) - len(self.codes.pop(key, b""))
        self.codes[key] = code
        while self.size > MOST_BYTES:
            self.size -= len(self.codes.pop(next(iter(self.codes))))


def code_key(runs: list[Any], files: SharedFiles) -> bytes:
    """The compiler imports modules. A shared file that posed as one could forge only its own."""
    return hashlib.sha256(marshal.dumps((runs, files), 2)).digest()  # 2 ignores which are identical
