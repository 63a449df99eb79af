"""Script form: the source runs as a program, and reports its own observations."""

from types import CodeType

from msgspec.structs import asdict

from failuremap.execution.harness.script import ProtocolError, read_verdict
from failuremap.execution.harness.supervisor import Conversation, make_job, repeatable, shown
from failuremap.execution.job import Job, Observed, Start
from failuremap.execution.policy import Policy
from failuremap.model import Fault

START_SECONDS = 1  # a script's time includes starting Python and importing


def observe(start: Start, code: CodeType, job: Job, policy: Policy) -> Observed | Fault:
    task = make_job(code, None, [], job.timeout, asdict(policy.limits))
    conversation = Conversation(start, {**task, "output": task["output"] + task["result"]})
    try:
        report, output = conversation.next_report(job.timeout + START_SECONDS)
    finally:
        conversation.process.stop()
    if report.get("outcome") == "timeout":
        remedy = "Raise `timeout`, or use function form, where `hangs` can declare a hang."
        return Fault(f"the script did not end within {job.timeout:g} s", remedy, kind="hang")
    if report.get("status") not in (0, 1):
        detail = repeatable(report["detail"], conversation.process.scratch)
        remedy = "Catch the exception in the script, or use function form, which records it."
        return Fault(f"the script did not finish: {detail}", remedy, report.get("line"))
    try:
        seen, before = read_verdict(output, report["status"])
    except ProtocolError as error:
        return Fault(f"the script {error.args[0]}", error.args[1])
    return seen, shown(before, conversation.process.scratch)
