"""The outside of a run: keeps time, reads reports without trusting them, and judges."""

from __future__ import annotations

import json
import marshal
import math
import os
import signal
import time
from collections.abc import Callable
from types import CodeType
from typing import Any, Protocol

from failuremap.execution.harness.values import MAX_DEPTH, arguments, judge, without_addresses

LOAD_SECONDS = 5  # on top of the time limit, to start an interpreter and import modules
PRINTED_LENGTH = 2000
POLL_SECONDS = 0.05
FATAL = ("timeout", "crashed")  # the outcomes that end a process


class Process(Protocol):
    pid: int
    scratch: str

    def read(self, seconds: float) -> bytes | None:
        """Its next output, b"" at the end, or None if there was none in that time."""

    def status(self) -> int | None:
        """Its exit code, negative for a signal, or None while it runs."""

    def stop(self) -> None:
        """End it, and all that it started."""


class LoadError(Exception):
    """The source gave no function to call. Arguments: the reason, and a line or None."""


def finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number


decode_report = json.JSONDecoder(parse_constant=finite, parse_float=finite).raw_decode


def depth(value: Any) -> int:
    if type(value) not in (list, dict):
        return 0
    return 1 + max(map(depth, value.values() if type(value) is dict else value), default=0)


def parse_report(line: bytes) -> dict[str, Any]:
    try:
        sent, end = decode_report(line.decode("ascii"))
        if end < len(line):
            raise ValueError(line)
        report: dict[str, Any] = {"detail": str(sent.get("detail", ""))[:600]}
        if "raised" in sent:
            first, *bases = [str(name)[:200] for name in sent["raised"]]
            number = sent["line"] if type(sent["line"]) is int else None
            return {**report, "raised": [first, *bases], "line": number}
        if line.count(b"[") + line.count(b"{") <= MAX_DEPTH or depth(sent) <= MAX_DEPTH + 3:
            report["value"] = sent["value"]
            return report
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        pass
    return {"outcome": "crashed", "detail": "The process sent a report that cannot be read."}


def seconds_queued(pid: int) -> float:
    """How long the process has waited for a core, where the system tells."""
    try:
        with open(f"/proc/{pid}/schedstat", "rb") as file:
            return int(file.read().split()[1]) / 1e9
    except (OSError, ValueError, IndexError):
        return 0.0


def ending(status: int) -> dict[str, Any]:
    names = {-number: number.name for number in signal.Signals}
    how = f"was killed by {names[status]}" if status in names else f"exited with code {status}"
    return {"outcome": "crashed", "detail": f"The process {how}.", "status": status}


def pack_job(job: dict[str, Any], mark: bytes) -> bytes:
    """What `receive` and `execute` take."""
    work = mark, job["code"], job["entry"], job["calls"], job["result"]
    return marshal.dumps((job["memory"], job["seconds"], work))


class Conversation:
    """One process, from its job to its last report."""

    def __init__(self, start: Callable[[bytes], Process], job: dict[str, Any]) -> None:
        self.job = job
        self.mark = b"\0" + os.urandom(8).hex().encode()
        self.process = start(pack_job(job, self.mark))
        self.unread = bytearray()
        self.credited = 0.0

    def next_report(self, seconds: float) -> tuple[dict[str, Any], bytes]:
        """The next report, or one that says why there is none, and the output before it."""
        unread, most = self.unread, self.job["output"]
        deadline = time.monotonic() + seconds
        latest = deadline + 50 * seconds
        status = None
        while True:
            start = unread.find(self.mark)
            printed = start if start >= 0 else len(unread) - len(self.mark)
            if printed > most or len(unread) > printed + self.job["result"] + (1 << 17):
                detail = f"Stopped after printing more than {most >> 10} KB."
                return {"outcome": "crashed", "detail": detail}, bytes(unread[:most])
            if start >= 0 and (end := unread.find(b"\n", start)) >= 0:
                output, line = bytes(unread[:start]), bytes(unread[start + len(self.mark) : end])
                del unread[: end + 1]
                return parse_report(line), output
            late = time.monotonic() > deadline
            if chunk := self.process.read(0 if late and status is None else POLL_SECONDS):
                unread += chunk
                if not late or self.mark in unread:
                    continue
            elif status is not None:
                return ending(status), bytes(unread).partition(self.mark)[0]
            # Asked rather than seen from the pipe, which a child of the code may hold open.
            elif (status := self.process.status()) is not None:
                continue
            elif chunk == b"":
                time.sleep(0.0005)
            if late:
                # Time spent waiting for a core is not the code's, so a busy machine changes
                # no verdict.
                owed = seconds_queued(self.process.pid) - self.credited
                self.credited += owed
                deadline = min(deadline + owed, latest)
                if time.monotonic() > deadline:
                    detail = f"Stopped after {seconds:g} s."
                    output = bytes(unread).partition(self.mark)[0]
                    return {"outcome": "timeout", "detail": detail}, output

    def load(self, seconds: float) -> str:
        """Wait for the entry function, and give what was printed on the way."""
        report, output = self.next_report(seconds + LOAD_SECONDS)
        if "value" not in report:
            reason = repeatable(report["detail"], self.process.scratch)
            raise LoadError(f"does not load: {reason}", report.get("line"))
        if not report["value"]:
            raise LoadError(f"defines no function named {self.job['entry']}", None)
        return shown(output, self.process.scratch)


def repeatable(text: str, scratch: str) -> str:
    """The text without addresses or the scratch folder's path."""
    return without_addresses(text.replace(scratch, "<scratch>"))


def shown(output: bytes, scratch: str) -> str:
    text = output[: 8 * PRINTED_LENGTH].decode(errors="backslashreplace")
    text = text and repeatable(text.replace("\r\n", "\n"), scratch)
    return text if len(text) <= PRINTED_LENGTH else text[:PRINTED_LENGTH] + "\n[cut short]"


def observe(
    fixture: dict[str, Any], report: dict[str, Any], output: bytes, scratch: str
) -> dict[str, Any]:
    if report["detail"]:
        where = f" (line {report['line']})" if report.get("line") else ""
        report["detail"] = repeatable(report["detail"], scratch) + where
    if output:
        report["printed"] = shown(output, scratch)
    return judge(fixture, report)


def make_job(
    code: CodeType, entry: str | None, calls: list[Any], seconds: float, limits: dict[str, int]
) -> dict[str, Any]:
    return {
        "code": code,
        "entry": entry,
        "calls": calls,
        "memory": limits["memory_mb"] << 20,
        "output": limits["output_kb"] << 10,
        "result": limits["result_kb"] << 10,
        "seconds": int(4 * (seconds * (len(calls) + 1) + LOAD_SECONDS)),
    }


def observe_all(
    start: Callable[[bytes], Process],
    code: CodeType,
    entry: str,
    fixtures: list[dict[str, Any]],
    seconds: float,
    limits: dict[str, int],
    revive: bool = True,
) -> tuple[list[dict[str, Any]], str]:
    """The fixtures' observations, and what loading printed.

    After a timeout or crash, a new process takes the remaining fixtures, if `revive` is set.
    """
    observations: list[dict[str, Any]] = []
    printed = ""
    while remaining := fixtures[len(observations) :]:
        calls = [arguments(fixture) for fixture in remaining]
        conversation = Conversation(start, make_job(code, entry, calls, seconds, limits))
        try:
            printed = conversation.load(seconds)
            for fixture in remaining:
                report, output = conversation.next_report(seconds)
                observations.append(observe(fixture, report, output, conversation.process.scratch))
                if observations[-1]["outcome"] in FATAL:
                    break
        finally:
            conversation.process.stop()
        if not revive:
            break
    return observations, printed


def compile_source(source: str | bytes, filename: str) -> CodeType:
    try:
        return compile(source, filename, "exec", dont_inherit=True, optimize=0)
    except SyntaxError as error:
        reason = f"does not load: {type(error).__name__}: {error.msg}"
        raise LoadError(reason, error.lineno) from None
    except (ValueError, RecursionError, MemoryError) as error:
        raise LoadError(f"does not load: {type(error).__name__}: {error}", None) from None
