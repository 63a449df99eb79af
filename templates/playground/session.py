"""One run of a reader's source inside Pyodide, with the harness of the bundles.

Each method answers with JSON: `rows` for the table, or a `fault` and its `line`. Fixtures and
values stay in Python, since JavaScript would round large integers and turn 1.0 into 1.
"""

import json
import os
import random
import sys
from copy import deepcopy
from types import SimpleNamespace

import check

from failuremap.execution.harness.script import ProtocolError, read_verdict
from failuremap.site.cells import result_row, row_head
from failuremap.text import visible

FILENAME = "fix.py"
NO_SCRATCH = "<scratch>"  # there is no such folder here, so its path is replaced by itself


class Session:
    def __init__(self, case_json, take_output):
        random.seed()  # or every start from one snapshot would draw the same numbers
        self.digits = sys.get_int_max_str_digits()
        sys.set_int_max_str_digits(check.MAX_DIGITS)
        self.case = json.loads(case_json)
        self.take_output = take_output
        self.function = None

    def answer(self, method, *arguments):
        try:
            return json.dumps(getattr(self, method)(*arguments))
        except check.LoadError as error:
            return json.dumps(self.fault(*error.args))

    def output(self):
        check.flush()
        return self.take_output().to_bytes()

    def fault(self, reason, line=None, output=None):
        printed = shown(self.output() if output is None else output)
        return {"fault": visible(f"The code {reason}"), "line": line, "printed": printed}

    def enter(self, function, *arguments):
        """Run the reader's code under its own limit on digits, which is lower than ours."""
        sys.set_int_max_str_digits(self.digits)
        try:
            return function(*arguments)
        finally:
            self.digits = sys.get_int_max_str_digits()
            sys.set_int_max_str_digits(check.MAX_DIGITS)

    def execute(self, source, module):
        code = check.compile_source(source, FILENAME)
        module.__file__, sys.argv = FILENAME, [FILENAME]
        sys.modules[module.__name__] = module
        self.enter(exec, code, module.__dict__)

    def load(self, source):
        module, entry = type(sys)("case"), self.case["entry"]
        try:
            self.execute(source, module)
        except check.LoadError:
            raise
        except BaseException as error:
            report = check.describe(error, FILENAME)
            return self.fault(f"does not load: {report['detail']}", report["line"])
        self.function = module.__dict__.get(entry)
        if not callable(self.function):
            return self.fault(f"defines no function named {entry}")
        return {"printed": shown(self.output())}

    def observe(self, at):
        given = deepcopy(check.arguments(self.case["fixtures"][at]))
        room = self.case["limits"]["result_kb"] << 10
        sent = self.enter(check.call, self.function, given, FILENAME, room)
        return self.judged(at, check.parse_report(sent.encode()), self.output())

    def stopped(self, at, outcome, detail, output):
        """The row of a call that the worker before this one did not finish."""
        return self.judged(at, {"outcome": outcome, "detail": detail}, output.to_bytes())

    def judged(self, at, report, output):
        fixture = self.case["fixtures"][at]
        seen = observation(check.observe(fixture, report, output, NO_SCRATCH))
        given = ", ".join(map(repr, check.arguments(fixture)))
        return {"rows": [visible(result_row(row_head(at, seen, given), seen, fixture))]}

    def script(self, source):
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115 - it must not hide the last line
        status = 0
        try:
            self.execute(source, type(sys)("__main__"))
        except SystemExit as stop:
            status = stop.code or 0
        except check.LoadError:
            raise
        except BaseException as error:
            report = check.describe(error, FILENAME)
            return self.fault(f"did not finish: {report['detail']}", report["line"])
        output = self.output()
        try:
            reported, before = read_verdict(output, status)
        except ProtocolError as error:
            return self.fault(error.args[0], None, output)
        seen = list(map(observation, reported))
        recorded = map(observation, self.case["implementations"]["failure"]["observations"])
        if not check.same_checks(seen, recorded):
            return self.fault("reports other labels or expected values than the case", None, output)
        rows = [visible(result_row(row_head(at, each), each, {})) for at, each in enumerate(seen)]
        return {"rows": rows, "printed": shown(before)}


def observation(fields):
    return SimpleNamespace(**{"detail": "", "printed": "", **fields})


def shown(output):
    return visible(check.shown(output, NO_SCRATCH))
