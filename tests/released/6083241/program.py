"""Uses every name, flag and address that the release documents. Run it in a copy of archive/."""

import json
import os
import subprocess
import sys
import urllib.request
from pathlib import Path

import msgspec

import failuremap

FIX = "private/split-bill/repair.py"


def has(value, kind, fields):
    assert isinstance(value, kind), value
    assert set(fields.split()) <= set(dir(value)), fields
    assert msgspec.to_builtins(value)


def raised(call, *arguments, **options):
    try:
        call(*arguments, **options)
    except failuremap.ProblemError as error:
        return error
    raise AssertionError(f"{call.__name__} raised nothing")


class Counting(failuremap.Progress):
    total = done = 0

    def start(self, what, total):
        assert what
        self.total += total

    def advance(self, count):
        self.done += count


def use_the_functions():
    assert failuremap.__version__
    assert len(failuremap.load()) == 4
    mechanism = failuremap.load(root=Path("."), drafts=True)[1]
    fields = "name folder category evaluation_group access form entry timeout tags draft prose"
    has(mechanism, failuremap.Mechanism, fields)
    has(mechanism.variants[1], failuremap.Variant, "number id fixtures sources")
    assert (mechanism.form, mechanism.entry, mechanism.access) == ("function", "split", "members")
    assert mechanism.variants[1].sources["repair"] == Path(FIX).read_text()

    progress = Counting()
    summary = failuremap.build(
        root=".",
        output="../preview",
        members=True,
        strict=True,
        jobs=1,
        drafts=True,
        cache="../cache",
        scheduler=None,
        progress=progress,
    )
    fields = "output mechanisms cases cases_run cases_reused files files_written size seconds"
    has(summary, failuremap.Summary, f"{fields} problems")
    assert (summary.mechanisms, summary.cases, summary.cases_run) == (5, 7, 7)
    assert progress.done == progress.total > 0

    records = list(failuremap.read_records(path=summary.output))
    assert [record.id for record in records] == [f"BUG-00{number}" for number in range(1, 8)]
    for place in ("", "/case.json", "/BUG-001.zip"):
        assert failuremap.read_record(path=f"../preview/cases/BUG-001{place}") == records[0]
    has(records[0], failuremap.Record, "schema id variant variants implementations digest")
    run = records[0].implementations["attempt"]
    has(run, failuremap.Implementation, "source sha256 exit_code observations printed")
    fields = "check actual expected passed outcome detail printed"
    has(run.observations[0], failuremap.Observation, fields)
    assert run.observations[0].printed == "rounding 100\n"

    found = []
    checked = failuremap.check(
        root=".",
        targets=["BUG-001"],
        candidate=FIX,
        mutants=True,
        strict=False,
        jobs=1,
        progress=Counting(),
        on_mechanism=found.append,
    )
    fields = "mechanisms cases fixtures mutants mutants_caught mutants_timed_out seconds problems"
    has(checked, failuremap.CheckSummary, fields)
    assert checked.passed and checked.fixtures == 5 and checked.mutants_caught > 0
    fields = "name folder draft passed files cases mutants mutants_not_loaded problems"
    has(found[0], failuremap.CheckedMechanism, fields)
    has(found[0].cases[0], failuremap.CheckedCase, "id variant named observations tolerances")
    has(found[0].mutants[0], failuremap.Mutant, "kind line before after caught_by timed_out")

    verified = failuremap.verify(
        path="../preview/cases/BUG-003", run=True, require_sandbox=False, jobs=1, progress=None
    )
    has(verified, failuremap.Verification, "ok cases runs failed problems digest")
    assert (verified.ok, verified.runs, verified.digest) == (True, 2, records[2].digest)

    made = failuremap.init_archive(folder="../other", install_from="a.whl", prefix="XY")
    has(made, failuremap.Created, "folder files ids problems")
    draft = failuremap.new_mechanism(path="a/b", root="../other", variants=2, open_repair=True)
    assert draft.ids == ("XY-00003", "XY-00004")

    assert isinstance(raised(failuremap.check, ".", ["BUG-999"]), failuremap.UsageError)
    problem = raised(failuremap.load, "..").problems[0]
    has(problem, failuremap.Problem, "file line message remedy severity")
    assert problem.severity == "error"


def command(line, code=0, **variables):
    words = [sys.executable, "-m", "failuremap", *line.split()]
    done = subprocess.run(words, capture_output=True, text=True, env=os.environ | variables)
    assert done.returncode == code and "usage:" not in done.stderr, (line, done.stderr)
    return done.stdout + done.stderr


def use_the_commands():
    assert failuremap.__version__ in command("--version")
    assert "--output" in command("build --help")
    command("build --strict --jobs 2", SOURCE_DATE_EPOCH="86400")
    assert failuremap.read_record("public/cases/BUG-003").recorded.at.startswith("1970-01-02")
    command("build --members --output ../private-site -j 1")
    command("build -o ../public-site")
    command("build --scheduler tcp://", code=2)
    assert "passes" in command(f"check split-bill --with {FIX} --mutants --matrix --jobs 1")
    report = command("check cases/money --json --strict")
    assert json.JSONDecoder().raw_decode(report)[0]["summary"]["cases"] == 3
    failing = "check BUG-001 --with cases/money/split-bill/attempt.py"
    assert "::error " in command(failing, code=1, GITHUB_ACTIONS="true")
    command("verify public --strict --jobs 1")
    unguarded = "verify public/cases/BUG-003/BUG-003.zip --run --require-sandbox"
    command(unguarded, code=1, FAILUREMAP_DISABLE="seccomp")
    command("export ../dataset --members --jobs 1")
    assert "pass@2" in command("grade samples.jsonl -k 1 --jobs 1 --k 1,2").replace("pass@1", "")
    command("grade samples.jsonl --scheduler tcp://", code=2)
    command("init ../third --install-from a.whl --prefix ZZ")
    assert "BUG-009" in command("new text/fresh --variants 2 --open")


def use_the_preview():
    words = [sys.executable, "-m", "failuremap", "serve", "--members", "--port", "0", "--jobs", "1"]
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().split()[1]
            assert address.startswith("http://127.0.0.1:")
            assert server.stdout.readline().startswith("Built")
            with direct.open(f"{address}cases/BUG-007/") as page:
                assert b"A draft" in page.read()
        finally:
            server.terminate()
    assert server.returncode == 0


use_the_functions()
use_the_commands()
use_the_preview()
print("Everything worked.")
