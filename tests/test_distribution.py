"""The generator, installed outside the checkout in each way that users install it."""

import shutil
import subprocess
import tarfile
import zipfile

import pytest

from support.archives import REPOSITORY
from support.installing import build_distribution, make_venv

SHIPPED = ("pyproject.toml", "README.md", ".gitignore", "src", "templates", "cases")


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A repository of the working files, so that uncommitted changes are tested too."""
    folder = tmp_path_factory.mktemp("clone")
    for name in SHIPPED:
        (shutil.copytree if (REPOSITORY / name).is_dir() else shutil.copy)(
            REPOSITORY / name, folder / name
        )
    return folder


def requirement(route, clone, folder):
    if route == "editable":
        return ["--editable", clone]
    if route == "sdist":
        return [build_distribution(route, folder)]
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for words in (["init"], ["add", "."], [*identity, "commit", "-m", "All"]):
        subprocess.run(["git", *words], cwd=clone, check=True, capture_output=True)
    return [f"git+{clone.as_uri()}"]


@pytest.mark.parametrize("route", ["wheel", "sdist", "git", "editable"])
def test_an_installed_generator_builds_a_folder_of_cases(archive, tmp_path, clone, route):
    programs = make_venv(tmp_path / "venv")
    if route != "wheel":  # which the environment came with
        pip = [programs / "python", "-m", "pip"]
        options = ["--no-deps", "--no-build-isolation", "--no-index", "--ignore-installed"]
        shutil.rmtree(next(tmp_path.glob("venv/lib/*/site-packages/failuremap")))
        install = [*pip, "install", *options, *requirement(route, clone, tmp_path / "dist")]
        subprocess.run(install, cwd=tmp_path, check=True, capture_output=True)
    where = [programs / "python", "-c", "import failuremap; print(failuremap.__file__)"]
    imported = subprocess.check_output(where, cwd=tmp_path, text=True)
    assert imported.startswith(str(clone if route == "editable" else tmp_path / "venv"))

    archive.add()
    shutil.rmtree(archive.root / "site_src")
    subprocess.run([programs / "failuremap", "build"], cwd=archive.root, check=True)
    assert "Doubling adds two" in archive.page()
    assert (archive.public / "index.html").is_file()


@pytest.mark.parametrize("kind", ["wheel", "sdist"])
def test_no_case_is_shipped(tmp_path, kind):
    path = build_distribution(kind, tmp_path)
    if kind == "wheel":
        with zipfile.ZipFile(path) as wheel:
            files = {name: wheel.read(name) for name in wheel.namelist()}
    else:
        with tarfile.open(path) as sdist:
            files = {each.name: sdist.extractfile(each).read() for each in sdist if each.isfile()}
    assert any(name.endswith("templates/case.html") for name in files)
    assert not [name for name in files if "cases" in name.split("/")]
    cases = {path.read_bytes() for path in (REPOSITORY / "cases").rglob("*") if path.is_file()}
    assert not cases & set(files.values())
