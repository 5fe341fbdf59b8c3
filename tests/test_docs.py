import doctest

from scripts.serving import ROOT


def test_the_library_reference():
    failed, tried = doctest.testfile(
        str(ROOT / "docs/library.md"), module_relative=False, encoding="utf-8"
    )
    assert (failed, tried > 25) == (0, True)
