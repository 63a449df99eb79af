"""The inside of a run in pytest form: real pytest, with a plugin that reports on each test.

Its modules are loaded only once the run has begun, since most runs have no use for them.
"""

from __future__ import annotations

import io
import marshal
import os
import sys

from failuremap.execution.harness.child import (
    RESERVE,
    Task,
    describe,
    dumps,
    recover_memory,
    write_file,
)
from failuremap.execution.harness.compared import (
    FOLDER,
    compared_by_assert,
    compared_by_unittest,
    settled,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

PYTEST_FLAGS = (
    *("-c", "pytest.ini", "--rootdir=.", "--basetemp=tmp", "--capture=sys", "--tb=short"),
    *("--maxfail=0", "--color=no", "-p", "no:cacheprovider", "-p", "no:faulthandler"),
)
LONG_MODULE = 80  # lines
OF_FUNCTION = 1  # a flag that the code of a class's body lacks


def module_path(module: str) -> str:
    """Where the implementation goes, so that its package imports it like any other module."""
    path = os.path.abspath(os.path.join("support", *module.split(".")))
    return os.path.join(path, "__init__.py") if os.path.isdir(path) else f"{path}.py"


def functions_of(source: bytes) -> Iterator[list[int]]:
    """The first and last line of each function and method, with its decorators."""
    ast = __import__("ast")
    waiting = list(ast.parse(source).body)
    for node in waiting:
        if isinstance(node, ast.ClassDef):
            waiting += node.body
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            yield [min(each.lineno for each in (node, *node.decorator_list)), node.end_lineno]


class Reporter:
    """pytest calls each method that is named after one of its hooks."""

    def __init__(self, task: Task, path: str, wanted: list[int]) -> None:
        self.task, self.path, self.wanted = task, path, wanted
        self.is_long = task.source.count(b"\n") > LONG_MODULE
        self.reached: set[int] = set()  # the first lines of the functions that were called
        self.compared: tuple[str, Any, Any] | None = None
        self.verdict: dict[str, Any] = {}
        self.collected = False

    def trace(self) -> None:
        if self.is_long:
            __import__("threading").settrace(self.on_call)
            sys.settrace(self.on_call)

    def on_call(self, frame: Any, event: str, argument: Any) -> None:
        if frame.f_code.co_filename == self.path and frame.f_code.co_flags & OF_FUNCTION:
            self.reached.add(frame.f_code.co_firstlineno)

    def pytest_runtestloop(self, session: Any) -> None:
        if session.testsfailed:
            return
        self.collected = True
        found: dict[str, Any] = {"tests": [settled(item.nodeid) for item in session.items]}
        found["functions"] = list(functions_of(self.task.source)) if self.is_long else []
        if len(report := dumps({"value": found})) > self.task.room:
            report = dumps(
                {"value": {"error": "there are too many tests", "file": "", "line": None}}
            )
        self.task.report(report)
        if self.wanted:
            session.items[:] = [session.items[at] for at in self.wanted]

    def pytest_runtest_logstart(self) -> None:
        self.verdict = {"result": "passed"}
        __import__("random").seed(0)  # so that a record repeats, whichever tests ran before
        self.trace()  # an overflow of the stack ends tracing

    def pytest_assertrepr_compare(self, op: str, left: Any, right: Any) -> None:
        self.compared = op, left, right

    def on_report(self, call: Any, report: Any) -> None:
        """For each phase of a test, and each of its subtests. The first failure counts."""
        if report.failed and self.verdict["result"] == "passed":
            said = str(report.longrepr)
            meant = said.startswith(("[XPASS(strict)]", "Unexpected success"))  # to fail
            self.verdict = {"result": "skipped"} if meant else self.failure(call.excinfo)
        self.compared = None

    def pytest_runtest_logreport(self, report: Any) -> None:
        is_subtest = hasattr(report, "context")
        if (report.skipped or hasattr(report, "wasxfail")) and not is_subtest:
            self.verdict = {"result": "skipped"}

    def failure(self, raised: Any) -> dict[str, Any]:
        if not raised:
            return {"result": "failed", "values": [], "statement": ""}
        error = raised.value
        if not isinstance(error, AssertionError | sys.modules["pytest"].fail.Exception):
            detail = raised.exconly().removeprefix(f"{type(error).__module__}.")
            if isinstance(error, sys.modules["pytest"].FixtureLookupError):
                detail = f"fixture {error.argname!r} not found"
            found = describe(error, self.path) | {"detail": settled(detail)[:500]}
            return {"result": "error", "exception": found}
        # Not pytest's own explanation, which cuts values short and so could keep half of a path.
        ours = [each for each in raised.traceback if str(each.path).startswith(FOLDER[0])]
        try:
            statement = str(ours[-1].statement.deindent()).strip()
        except Exception:
            statement = ""
        values = compared_by_assert(statement, self.compared) or compared_by_unittest(
            statement, error
        )
        if not isinstance(error, AssertionError) or not statement:
            statement = str(error)
        return {"result": "failed", "values": values, "statement": settled(statement)[:500]}

    def pytest_runtest_logfinish(self) -> None:
        report = dumps({"value": self.verdict | {"reached": sorted(self.reached)}})
        self.task.report(settled(report.replace(dumps(FOLDER[0])[1:-1], "<scratch>")))
        self.reached.clear()
        if not RESERVE:
            recover_memory()


def why_not_collected(output: str) -> dict[str, Any]:
    """From what pytest printed: the cause, and the last place of ours that it names."""
    re = __import__("re")
    output = output.replace(FOLDER[0] + os.sep, "")
    first = re.split(r"\n_+ ERROR collecting ", output)[:2][-1]
    causes = re.findall(r"^E +(\w[\w.]*(?:Error|Exception|Warning)\b.*)", first, re.MULTILINE)[-1:]
    causes += re.findall(r"^(?:E|ERROR:|INTERNALERROR>) +(.*)", first, re.MULTILINE)[-1:]
    causes += first.strip().split("\n")[1:2] or ["pytest gave no reason"]
    places = re.findall(
        r"""^(?:E +File ")?([^\s/.<][^\n:"]*\.py)(?::|", line )(\d+)""", first, re.M
    )
    file, line = places[-1] if places else ("", 0)
    return {"error": causes[0][:500], "file": file, "line": int(line) or None}


def execute_tests(task: Task, marshalled: bytes, run: bytes) -> int:
    path, (_, wanted) = module_path(task.scene["module"]), marshal.loads(run)
    FOLDER.append(os.getcwd())
    write_file(path, task.source)
    if not os.path.exists("pytest.ini"):  # or pytest would look for one in the folders above
        write_file("pytest.ini", b"")
    for descriptor in (1, 2):  # what tests print is full of times and paths
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
    output = sys.stdout = sys.stderr = io.StringIO()
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    reporter = Reporter(task, path, wanted)
    try:
        pytest = __import__("pytest")
        plugins = [f"-p{name}" for name in plugins_of(task.scene.get("installed", ()))]
    except BaseException as error:
        task.report(dumps(describe(error, path)))
        os._exit(1)

    class Wrapper:
        @pytest.hookimpl(hookwrapper=True, tryfirst=True)  # type: ignore[untyped-decorator]
        def pytest_runtest_makereport(self, call: Any) -> Any:
            reporter.on_report(call, (yield).get_result())

    plugins += ["--hypothesis-seed=0"] * ("-phypothesispytest" in plugins)
    __import__("random").seed(0)
    reporter.trace()
    pytest.main([*PYTEST_FLAGS, *plugins, *task.scene["tests"]], [reporter, Wrapper()])
    if not reporter.collected:
        task.report(dumps({"value": why_not_collected(output.getvalue())}))
    return 0


def plugins_of(packages: list[str]) -> Iterator[str]:
    """Those of the recorded packages, and of no other that a reader happens to have."""
    from importlib.metadata import distributions

    for name in packages:
        for found in list(distributions(name=name))[:1]:
            yield from (point.name for point in found.entry_points.select(group="pytest11"))
