"""The committed cases, built as a user builds them."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from support.archives import REPOSITORY, SANDBOX_SETTING, Archive, tree, unpacked


def built(folder, **environment):
    archive = Archive(folder)
    for name in ("cases", "site_src"):
        shutil.copytree(REPOSITORY / name, folder / name, dirs_exist_ok=True)
    archive.edit("site_src/site.toml", '# sandbox = "auto"', f'sandbox = "{SANDBOX_SETTING}"')
    shutil.copy(REPOSITORY / "build.py", folder)
    command = [sys.executable, folder / "build.py", "--strict"]
    done = subprocess.run(
        command, cwd=folder.parent, env=os.environ | environment, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()
    return archive


@pytest.fixture(scope="module")
def starter(tmp_path_factory):
    return built(tmp_path_factory.mktemp("starter"))


def records(archive):
    return [archive.record(path.name) for path in sorted((archive.public / "cases").iterdir())]


def test_every_bundle_reproduces_its_record(starter, tmp_path):
    if not shutil.which("sha256sum"):
        pytest.skip("sha256sum is not installed")
    assert len(records(starter)) >= 200
    # Running all of them takes minutes, so by default about every other mechanism gives a variant.
    stride = 1 if os.environ.get("FAILUREMAP_TEST_EVERY_BUNDLE") else 11
    for place, record in enumerate(records(starter)):
        runs = place % stride == 0
        folder = starter.unzip(tmp_path, record["id"])
        subprocess.run(["sha256sum", "-c", "--quiet", "SHA256SUMS"], cwd=folder, check=True)
        sums = (folder / "SHA256SUMS").read_text()
        assert sums.count("\n") == len(os.listdir(folder)) - 1
        assert json.loads((folder / "case.json").read_bytes()) == record
        for name, recorded in record["implementations"].items():
            assert f"{recorded['sha256']}  {name}.py\n" in sums
            if not runs:
                continue
            harness = ["check.py"] if record["form"] == "function" else []
            command = [sys.executable, "-I", "-S", *harness, f"{name}.py"]
            done = subprocess.run(command, cwd=folder, capture_output=True)
            seen = json.loads(done.stdout)["observations"]
            if not harness:
                seen = [{**each, "outcome": ("failed", "passed")[each["passed"]]} for each in seen]
            assert (done.returncode, seen) == (recorded["exit_code"], recorded["observations"])


@pytest.mark.parametrize("unused", ["fork", "sharing"])
def test_however_runs_get_their_processes_the_site_is_the_same(starter, tmp_path, unused):
    assert tree(built(tmp_path, FAILUREMAP_DISABLE=unused).public) == tree(starter.public)


def test_no_held_back_repair_is_published(starter):
    published = unpacked(starter.public)
    held = {each["mechanism"] for each in records(starter) if each["repair"]["access"] == "members"}
    assert held
    for name in held:
        (folder,) = (starter.root / "cases").glob(f"*/{name}")
        source = (folder / "repair.py").read_text(encoding="utf-8")
        prose = (folder / "case.md").read_text(encoding="utf-8").split("## Repair\n")[1].strip()
        for secret in (source, json.dumps(source), prose, json.dumps(prose)):
            assert secret.encode() not in published, name
