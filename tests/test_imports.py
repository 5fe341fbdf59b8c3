import ast
import subprocess
import sys

import pytest

from scripts.driving import ROOT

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


def test_the_library_loads_no_streamlit():
    code = (
        "import sys, detection_core, detection_core.files; print({'streamlit', 'plotly'} & "
        "set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True) == "set()\n"
