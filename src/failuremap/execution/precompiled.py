"""Compiles example form's statements and support ahead, or takes them from an earlier process.

This runs in the sandbox, before any of the source has, so the code suits every source.
"""

from __future__ import annotations

import _imp
import _warnings
import marshal
import os
import sys

from failuremap.execution.harness.child import Task
from failuremap.execution.harness.statements import COMPILED, compile_ahead

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib import machinery
    from typing import Any
else:  # importing importlib would rename modules that a run can see
    machinery = sys.modules["_frozen_importlib_external"]

MOST_SUPPORT = 64 << 10  # bytes of modules, which are compiled in the time allowed for loading
SUPPORT: dict[bytes, bytes] = {}  # marshalled code, by its source


def support_loader(name: str, path: str) -> Any:
    """Python's own loader, which need not compile support again for every fixture."""

    def source_to_code(data: bytes, *more: Any, **named: Any) -> Any:
        if data not in SUPPORT:
            return type(loader).source_to_code(loader, data, *more, **named)
        code = marshal.loads(SUPPORT[data])
        # As Python does for a .pyc that was moved.
        _imp._fix_co_filename(code, path)  # type: ignore[attr-defined]
        return code

    loader = machinery.SourceFileLoader(name, path)
    if loader.get_data(path) in SUPPORT:  # a fixture may have written or edited it
        vars(loader)["source_to_code"] = source_to_code
    return loader


def exchange_code(task: Task, runs: list[bytes]) -> bytes:
    """Take these runs' code as it was compiled before, or else give it if asked."""
    if (kept := task.scene.get("kept")) is None:
        return b""
    files = task.scene.get("files", {})
    modules = {path: text for path, text in files.items() if path.endswith(".py")}
    if kept:
        statements, support = marshal.loads(kept)
        COMPILED.update(statements)
    else:
        for run in runs:
            compile_ahead(marshal.loads(run)[1])
        support = compile_support(modules)
    SUPPORT.update(support)
    loaders: Any = (support_loader, [".py"]), (machinery.SourcelessFileLoader, [".pyc"])
    for folder in {os.path.dirname(os.path.abspath(path)) for path in modules if support}:
        sys.path_importer_cache[folder] = machinery.FileFinder(folder, *loaders)
    return b"" if kept else marshal.dumps((COMPILED, support))


def compile_support(modules: dict[str, str]) -> dict[bytes, bytes]:
    """Nothing if there is an error or a warning, which is for an import to give."""
    sources = {text.encode(errors="surrogateescape") for text in modules.values()}
    if sum(map(len, sources)) > MOST_SUPPORT:
        return {}
    _warnings.filters.insert(0, ("error", None, Warning, None, 0))
    try:
        codes = {each: compile(each, "<support>", "exec", dont_inherit=True) for each in sources}
        return {each: marshal.dumps(code) for each, code in codes.items() if not has_set(code)}
    except (SyntaxError, ValueError, RecursionError, MemoryError, SystemError, Warning):
        return {}
    finally:
        del _warnings.filters[0]


def has_set(constant: object) -> bool:
    """Marshalling sorts a constant set, after which it may iterate in another order."""
    return type(constant) is frozenset or any(map(has_set, getattr(constant, "co_consts", ())))
