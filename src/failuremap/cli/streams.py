"""Standard streams that cannot stop a command, though they are closed, full or no longer read."""

import io
import os
import sys
from typing import Any


class Outlet(io.FileIO):
    error: OSError | None = None

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            self.error = error
            return len(data)


def guard_streams() -> None:
    # Else the next file that is opened would take a closed stream's descriptor, and its output.
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    for descriptor, name in ((1, "stdout"), (2, "stderr")):
        stream = getattr(sys, name)
        if stream is getattr(sys, f"__{name}__") and not os.isatty(descriptor):
            buffer = io.BufferedWriter(Outlet(descriptor, "w", closefd=False))
            stream = io.TextIOWrapper(buffer, stream and stream.encoding, line_buffering=True)
            setattr(sys, name, stream)
        if isinstance(stream, io.TextIOWrapper):  # a console that lacks a character still works
            stream.reconfigure(errors="backslashreplace")


def output_error() -> OSError | None:
    """Why some of the standard output was lost, if it was."""
    sys.stdout.flush()
    return getattr(getattr(getattr(sys.stdout, "buffer", None), "raw", None), "error", None)
