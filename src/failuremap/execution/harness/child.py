"""The inside of a run: loads the source, calls it, and reports what came back.

This side is given inputs only. Reports travel on the same pipe as what the code prints, behind
a random mark, so each piece of output falls to the call that printed it.
"""

from __future__ import annotations

import _thread
import atexit
import gc
import marshal
import os
import site
import sys

from failuremap.execution.harness.values import MAX_DIGITS, TooLargeError, plain, tag

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

try:
    import resource
except ImportError:
    resource = None  # type: ignore[assignment]

try:
    # What json.dumps sets up for every call, made once.
    from _json import encode_basestring_ascii, make_encoder

    encode = make_encoder(None, repr, encode_basestring_ascii, None, ": ", ", ", False, False, True)

    def dumps(data: Any) -> str:
        return "".join(encode(data, 0))

except (ImportError, TypeError):  # it is private, and a bundle must outlive this Python
    from json import dumps  # type: ignore[assignment]


RESERVE: list[bytes] = []


def reserve_memory() -> None:
    """Keep some back, for reporting that the code has used up the rest."""
    try:  # noqa: SIM105
        RESERVE.append(bytes(2 << 20))
    except MemoryError:
        pass


def prepare() -> None:
    """Make this interpreter look as `python file.py` does, though it started without `site`."""
    site.setquit()
    for name in ("LD_LIBRARY_PATH", "LD_BIND_NOW"):
        os.environ.pop(name, None)
    _thread.stack_size(2 << 20)  # stacks count against the memory limit
    reserve_memory()


def receive(descriptor: int) -> tuple[Any, ...]:
    """The limits on memory and time, and the job. The input is empty from then on."""
    chunks = []
    while chunk := os.read(descriptor, 4096):
        chunks.append(chunk)
    if not chunks:
        os._exit(0)
    message: tuple[Any, ...] = marshal.loads(b"".join(chunks))
    return message


def apply_limits(memory: int, seconds: int) -> bool:
    """Set every limit that this system has, and say whether memory is among them."""
    if resource is None:
        return False
    capped = False
    for kind, most in (
        (resource.RLIMIT_CORE, 0),
        (resource.RLIMIT_CPU, seconds),  # ends a run whose parent was killed
        (resource.RLIMIT_FSIZE, memory),
        (resource.RLIMIT_NOFILE, 256),
        (resource.RLIMIT_AS, memory),
    ):
        try:
            resource.setrlimit(kind, (most, most))
            capped = kind == resource.RLIMIT_AS
        except (OSError, ValueError):
            pass
    return capped


def describe(error: BaseException, filename: str) -> dict[str, Any]:
    line, step = None, error.__traceback__
    if type(error) is MemoryError:
        RESERVE.clear()
        if not error.args:  # the line on which memory runs out is chance
            step = None
    while step:
        if step.tb_frame.f_code.co_filename == filename:
            line = step.tb_lineno
        step = step.tb_next
    error.__traceback__ = None  # frees what a MemoryError's frames hold
    try:
        message = str(error)[:500]
    except BaseException:
        message = ""
    kind = type(error)
    return {
        "raised": [f"{each.__module__}.{each.__name__}" for each in kind.__mro__],
        "detail": kind.__name__ + (f": {message}" if message else ""),
        "line": line,
    }


def call(function: Any, arguments: list[Any], filename: str, room: int) -> str:
    """The report of one call, as JSON."""
    try:
        value = function(*arguments)
        digits = sys.get_int_max_str_digits()
        sys.set_int_max_str_digits(MAX_DIGITS)
        try:
            report = dumps({"value": plain(value, room)})
        finally:
            sys.set_int_max_str_digits(digits)
        if len(report) <= room:
            return report
    except TooLargeError:
        pass
    except BaseException as error:
        return dumps(describe(error, filename))
    detail = f"The result is over {room >> 10} KB, or is nested too deeply."
    return dumps({"value": tag("limit", "<result too large>"), "detail": detail})


def flush() -> None:
    for stream in (sys.stdout, sys.stderr):
        try:  # noqa: SIM105 - once per call, where a context manager costs time
            stream.flush()
        except BaseException:
            pass


def report(channel: int, pid: int, mark: bytes, text: str) -> None:
    flush()
    data = mark + text.encode() + b"\n"
    while data and os.getpid() == pid:  # a copy forked by the code stays silent
        data = data[os.write(channel, data) :]


def execute(job: tuple[Any, ...], channel: int) -> None:
    """Runs the job, reporting on `channel`. Returns only if it is a function that has loaded."""
    mark, code, entry, calls, room = job
    pid, filename, script = os.getpid(), code.co_filename, entry is None
    name = "__main__" if script else "case"
    module = sys.modules[name] = type(sys)(name)
    module.__file__ = filename
    sys.argv = [filename]
    if script:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # it must not hide the last line of output
        sys.setrecursionlimit(sys.getrecursionlimit() + 4)  # for the frames of this harness
    status: Any = 0
    try:
        exec(code, module.__dict__)
    except BaseException as error:
        if not (script and isinstance(error, SystemExit)):
            report(channel, pid, mark, dumps(describe(error, filename)))
            os._exit(1)
        status = error.code or 0
    if script:
        if threading := sys.modules.get("threading"):
            threading._shutdown()
        atexit._run_exitfuncs()
        flush()
        os._exit(status & 255 if isinstance(status, int) else 1)
    function = module.__dict__.get(entry)
    report(channel, pid, mark, '{"value": true}' if callable(function) else '{"value": false}')
    for arguments in calls:
        report(channel, pid, mark, call(function, arguments, filename, room))
        if not RESERVE:
            gc.collect()
            reserve_memory()
