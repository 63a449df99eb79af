"""A case's zip: all that is needed to run it again with a plain Python."""

import hashlib
import struct
import zlib
from functools import lru_cache

from failuremap.execution.standalone import check_program
from failuremap.model import FAILURE, Record
from failuremap.site.addresses import RECORD
from failuremap.site.forms import VIEWS


def bundle_files(record: Record, case_json: bytes) -> dict[str, bytes]:
    files = {f"{name}.py": each.source.encode() for name, each in record.implementations.items()}
    files |= {RECORD: case_json, **VIEWS[record.form].bundle_files(record)}
    files["README.md"] = readme(record).encode()
    sums = "".join(f"{packed(data)[0]}  {name}\n" for name, data in sorted(files.items()))
    return {**files, "SHA256SUMS": sums.encode()}


def readme(record: Record) -> str:
    python = VIEWS[record.form].COMMAND
    commands = "".join(
        f"    {python} {name}.py    # exits {each.exit_code}\n"
        for name, each in record.implementations.items()
    )
    return (
        f"# {record.id}\n\n"
        "case.json has the contract and what each implementation was seen to do, on Python "
        f"{record.recorded.python}.\nTo see it for yourself, with nothing installed:\n\n"
        f"    sha256sum -c SHA256SUMS\n{commands}\n"
        f"To try a fix, change a copy of {FAILURE}.py and run it in the same way.\n"
        "Nothing here is sandboxed, so read the code before you run it.\n"
    )


@lru_cache(maxsize=64)
def packed(data: bytes) -> tuple[str, int, bytes]:
    """A member's SHA-256, CRC and deflated bytes."""
    level = 9 if data == check_program() else 1  # check.py is packed once for all cases
    # With the default memLevel, setting up takes longer than deflating a small file.
    deflater = zlib.compressobj(level, wbits=-15, memLevel=6)
    deflated = deflater.compress(data) + deflater.flush()
    return hashlib.sha256(data).hexdigest(), zlib.crc32(data), deflated


def zipped(folder: str, files: dict[str, bytes]) -> bytes:
    """Written out here because zipfile would deflate check.py again for every case.

    Every member has one date and mode, so the bytes depend on the content alone.
    """
    members, directory = bytearray(), bytearray()
    for name, data in sorted(files.items()):
        path, (_, crc, deflated) = f"{folder}/{name}".encode(), packed(data)
        # Version 2.0, no flags, deflate, 1 January 1980, then sizes, and no extra field.
        fields = struct.pack(
            "<5H3I2H", 20, 0, 8, 0, 33, crc, len(deflated), len(data), len(path), 0
        )
        # Made on Unix, so that the mode counts: a plain file that all may read.
        placement = struct.pack("<3H2I", 0, 0, 0, 0o100644 << 16, len(members))
        directory += b"PK\1\2" + struct.pack("<H", 3 << 8 | 20) + fields + placement + path
        members += b"PK\3\4" + fields + path + deflated
    end = struct.pack("<4H2IH", 0, 0, len(files), len(files), len(directory), len(members), 0)
    return b"".join([members, directory, b"PK\5\6", end])
