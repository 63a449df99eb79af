"""The project as a user gets it: a built distribution, installed in an environment of its own."""

import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

from support.archives import REPOSITORY


def call(*words, cwd):
    result = subprocess.run([*map(str, words)], cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout.strip()


def build_distribution(kind, folder):
    """Build the "wheel" or the "sdist" into the folder, and give its path."""
    # -P, or `build` would be the build.py at the top of the repository.
    command = [sys.executable, "-P", "-m", "build", f"--{kind}", "--no-isolation"]
    call(*command, "--outdir", Path(folder).absolute(), cwd=REPOSITORY)
    (built,) = Path(folder).glob("*.whl" if kind == "wheel" else "*.tar.gz")
    return built


def make_venv(folder, wheel=None):
    """Install the wheel in a new environment, and give the folder that holds its commands.

    The wheel is built unless one is given. Dependencies are borrowed from the environment that
    runs the tests, so nothing is downloaded.
    """
    folder = Path(folder).resolve()
    venv.create(folder, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": str(folder), "platbase": str(folder)})
    python = Path(paths["scripts"], "python")
    wheel = Path(wheel or build_distribution("wheel", folder / "dist")).absolute()
    pip = [sys.executable, "-m", "pip", "--python", python, "--disable-pip-version-check"]
    call(*pip, "install", "--no-deps", "--no-index", "--no-compile", wheel, cwd=folder)
    # Only now, or pip would take the borrowed environment's copy of the project for installed.
    borrowed = {sysconfig.get_path("purelib"), sysconfig.get_path("platlib")}
    Path(paths["purelib"], "borrowed.pth").write_text("".join(f"{each}\n" for each in borrowed))
    origin = call(python, "-c", "import failuremap; print(failuremap.__file__)", cwd=folder)
    assert Path(origin).is_relative_to(folder)
    return python.parent
