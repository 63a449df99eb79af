"""The inside of a run in example form: runs statements as a prompt would, and reports each."""

from __future__ import annotations

import builtins
import io
import marshal
import os
import sys

from failuremap.execution.harness.child import (
    RESERVE,
    SUPPORT_NAMES,
    Task,
    describe,
    dumps,
    recover_memory,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType
    from typing import Any

TOP_LEVEL_AWAIT, AWAITS = 0x2000, 0x80  # a flag of the compiler, and one of the code that it gives
PROMPT = "<example>"
# Most statements recur. Marshalled, so that each use has constants of its own, as `is` can tell.
COMPILED: dict[str, bytes] = {}
AHEAD = 8000  # characters of statements, which are compiled in the time allowed for loading


class Bounded(io.BytesIO):
    room = 0

    def write(self, data: Any) -> int:
        return super().write(data) if self.tell() <= self.room else len(data)


class Screen(io.TextIOWrapper):
    """Standard output, which is taken after each statement."""

    def __init__(self, room: int) -> None:
        self.kept = Bounded()
        self.kept.room = room
        super().__init__(self.kept, "utf-8", "backslashreplace", "\n", write_through=True)
        self.echoes: list[str] = []

    def echo(self, value: object) -> None:
        if value is not None:
            vars(builtins)["_"] = value
            self.echoes.append(f"{value!r}\n")
            sys.stdout.write(self.echoes[-1])

    def take(self) -> dict[str, Any]:
        shown, echoes = self.kept.getvalue().decode(errors="backslashreplace"), self.echoes
        self.echoes = []
        self.kept.seek(0)
        self.kept.truncate()
        return {"shown": shown, "echo": echoes == [shown]}


def forget_last_fixture() -> None:
    """Support modules may hold its implementation, and a logger its screen."""
    vars(builtins).pop("_", None)
    for name in list(sys.modules) if SUPPORT_NAMES else ():
        if name.partition(".")[0] in SUPPORT_NAMES:
            del sys.modules[name]
    if logging := sys.modules.get("logging"):
        logging.root.handlers.clear()


class Prompt:
    """One fixture's statements, on the names of a module that is loaded for them alone."""

    def __init__(self, code: CodeType, statements: list[str], filename: str, room: int) -> None:
        """Raises whatever loading the module does."""
        self.filename, self.room, self.screen = filename, room, Screen(room)
        sys.stdout, sys.displayhook = self.screen, self.screen.echo
        forget_last_fixture()
        module = sys.modules["case"] = type(sys)("case")
        module.__file__ = filename
        exec(code, vars(module))
        self.printed = self.screen.take()["shown"]
        # A copy, so that a fixture's own names do not replace those that the code uses.
        self.names = dict(vars(module))
        self.codes = list(map(compiled, statements))
        self.awaits = any(getattr(each, "co_flags", 0) & AWAITS for each in self.codes)

    async def converse(self, report: Callable[[str], object]) -> str:
        """Reports on each statement but the last, whose report it gives."""
        last = ""
        for code in self.codes:
            if last:
                report(last)
            raised: dict[str, Any] = {}
            try:
                if isinstance(code, BaseException):
                    raise code
                if (running := eval(code, self.names)) is not None:
                    await running
            except BaseException as error:
                raised = self.told(error)
            last = dumps({"value": self.screen.take() | raised})
            if len(last) > self.room:
                last = dumps({"value": {"shown": "", "echo": False, "too_large": True}})
        return last

    def told(self, error: BaseException) -> dict[str, Any]:
        line = describe(error, self.filename)["line"]
        try:
            message = str(error.msg if isinstance(error, SyntaxError) else error)
            message = "\n".join([message, *getattr(error, "__notes__", ())])
        except BaseException:
            message = ""
        return {"exception": type(error).__name__, "message": message, "line": line}

    def finish(self, report: Callable[[str], object]) -> str:
        """As `converse`. With no `await` there is no event loop, so a statement may start one."""
        if self.awaits:
            return str(__import__("asyncio").run(self.converse(report)))
        try:
            self.converse(report).send(None)
        except StopIteration as stop:
            return str(stop.value)
        raise AssertionError("nothing was awaited")


def compiled(statement: str) -> CodeType | BaseException:
    try:
        if statement not in COMPILED:
            COMPILED[statement] = marshal.dumps(compile_statement(statement))
        code: CodeType = marshal.loads(COMPILED[statement])
    except (SyntaxError, ValueError, RecursionError, MemoryError, SystemError) as error:
        return error
    return code


def compile_statement(statement: str) -> Any:
    stderr, sys.stderr = sys.stderr, io.StringIO()  # a SyntaxWarning is no output of the code
    try:
        return compile(f"{statement}\n", PROMPT, "single", TOP_LEVEL_AWAIT, True, 0)
    finally:
        sys.stderr = stderr


def compile_ahead(fixtures: list[list[str]]) -> None:
    """The first statements, before the source has run, so that their code suits any source."""
    left = AHEAD
    for statement in (each for statements in fixtures for each in statements):
        if (left := left - len(statement)) < 0:
            return
        if statement not in COMPILED and isinstance(compiled(statement), BaseException):
            return  # failing can be slow, and its own fixture will report it


def execute_examples(task: Task, marshalled: bytes, run: bytes) -> int:
    """Before each fixture, a report says that the module has loaded."""
    code, (_, fixtures), stdout = marshal.loads(marshalled), marshal.loads(run), sys.stdout
    compile_ahead(fixtures)
    for number, statements in enumerate(fixtures):
        try:
            prompt = Prompt(code, statements, task.filename, task.room)
        except BaseException as error:
            task.report(dumps(describe(error, task.filename)))
            os._exit(1)
        if not number:
            stdout.write(prompt.printed)
            task.report('{"value": true}')
        task.report('{"value": true}')
        # The last report waits for the event loop to close, which is part of the fixture's time.
        task.report(prompt.finish(task.report))
        del prompt
        if not RESERVE:
            recover_memory()
    return 0
