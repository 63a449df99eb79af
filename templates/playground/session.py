"""One run of a reader's source inside Pyodide, with the harness of the bundles.

Each method answers with JSON: `rows` for the table, or a `fault` and its `line`. Fixtures and
values stay in Python, since JavaScript would round large integers and turn 1.0 into 1.
"""

import json
import os
import random
import sys
from copy import deepcopy

import check

from failuremap.site.cells import cell, contrasted, written
from failuremap.site.escaping import escape
from failuremap.text import visible

FILENAME = "fix.py"
OUTCOMES = {"timeout": "Timed out"}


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
        report = check.parse_report(sent.encode())
        where = f" (line {report['line']})" if report.get("line") else ""
        report["detail"] = check.without_addresses(report["detail"]) + where
        return self.judged(at, report, self.output())

    def stopped(self, at, outcome, detail, output):
        """The row of a call that the worker before this one did not finish."""
        return self.judged(at, {"outcome": outcome, "detail": detail}, output.to_bytes())

    def judged(self, at, report, output):
        fixture = self.case["fixtures"][at]
        seen = check.judge(fixture, {**report, "printed": shown(output)})
        given = ", ".join(map(repr, check.arguments(fixture)))
        return {"rows": [row(at, seen, given, fixture.get("tolerance", 0))]}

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
        before, _, last = output.rstrip().rpartition(b"\n")
        try:
            verdict = json.loads(last)
            seen = [observation(each) for each in verdict["observations"]]
            claims = verdict["passed"], status
        except (ValueError, TypeError, KeyError, RecursionError, check.TooLargeError):
            return self.fault("did not print its observations as its last line", None, output)
        recorded = self.case["implementations"]["failure"]["observations"]
        if not check.equal(checks(seen), checks(recorded)):
            return self.fault("reports other labels or expected values than the case", None, output)
        passed = all(each["passed"] for each in seen)
        if claims != (passed, 0 if passed else 1):
            return self.fault(
                'gives checks, a "passed" and an exit code that disagree', None, output
            )
        return {"rows": [row(at, each) for at, each in enumerate(seen)], "printed": shown(before)}


def observation(reported):
    seen = {key: check.plain(reported[key]) for key in ("check", "actual", "expected")}
    passed = reported["passed"] is True
    return {**seen, "passed": passed, "outcome": "passed" if passed else "failed"}


def checks(observations):
    return [[each["check"], each["expected"]] for each in observations]


def shown(output):
    most = check.PRINTED_LENGTH
    text = check.without_addresses(output[: 8 * most].decode(errors="backslashreplace"))
    return visible(text if len(text) <= most else text[:most] + "\n[cut short]")


def row(at, seen, given=None, tolerance=0):
    """The HTML of a row, as on the page."""
    if seen["passed"]:
        actual, expected = written(seen["actual"]), written(seen["expected"])
    else:
        actual, expected = contrasted(seen["actual"], seen["expected"], tolerance)
    actual, expected = cell(actual), cell(expected)
    if "detail" in seen:
        actual += f"<div class=note>{escape(seen['detail'])}</div>"
    if "printed" in seen:
        printed = f"<summary>Printed output</summary><samp>{escape(seen['printed'])}</samp>"
        actual += f"<details class=note>{printed}</details>"
    if tolerance:
        expected += f"<div class=note>within {tolerance!r}</div>"
    outcome = OUTCOMES.get(seen["outcome"], seen["outcome"].capitalize())
    values = [actual, expected] if given is None else [cell(given), actual, expected]
    cells = "".join(f"<td>{each}</td>" for each in [*values, outcome])
    label = escape(seen["check"]) or at + 1
    return visible(f"<tr{'' if seen['passed'] else ' class=bad'}><th>{label}</th>{cells}</tr>")
