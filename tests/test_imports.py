import ast
import re
import subprocess
import sys

import pytest

from scripts.serving import ROOT

FORBIDDEN = {
    "detection_core": {"app", "pages", "stage", "streamlit", "plotly", "pydantic"},
    "stage": {"app", "pages"},
    "pages": {"app", "pages", "streamlit"},
}


@pytest.mark.parametrize("package", FORBIDDEN)
def test_imports_run_one_way(package):
    for path in (ROOT / package).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            if isinstance(node, ast.ImportFrom):
                depth = len(path.relative_to(ROOT).parts) - node.level
                names = (
                    [node.module]
                    if not node.level
                    else ["pages"] * (package == "pages" and depth < 2)
                )
            assert not {name.split(".")[0] for name in names} & (
                FORBIDDEN[package] | {"scripts"}
            ), path


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            start = f"{node.module}." if getattr(node, "module", None) else ""
            yield from (start + alias.name for alias in node.names)


def test_lessons_import_only_the_kit():
    for path in (ROOT / "pages").rglob("*.py"):
        assert {name for name in imports_of(path) if name.split(".")[0] == "stage"} <= {"stage.kit"}


def test_the_engine_knows_no_host():
    code = (
        "import sys, stage.kit, stage.engine.responder; "
        "print({'streamlit', 'plotly', 'starlette', 'stage.hosts'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True) == "set()\n"
    for path in (ROOT / "stage/web").iterdir():
        assert not re.search(r"(?i)streamlit|--st-|WebSocket", path.read_text("utf-8")), path


def test_the_library_loads_no_streamlit():
    code = (
        "import sys, detection_core, detection_core.files; print({'streamlit', 'plotly'} & "
        "set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True) == "set()\n"
