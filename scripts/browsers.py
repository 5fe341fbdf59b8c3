"""Find a browser for the tests and benchmarks. Run as a script, install one if there is none."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import Browser, Playwright, sync_playwright

FIREFOX = ("firefox-esr", "firefox")
# The first has no toolbar to draw for each new user, which halves the work of a test.
CHROMIUM = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def on_path(names: tuple[str, ...] = CHROMIUM) -> str | None:
    return next(filter(None, map(shutil.which, names)), None)


def launch(playwright: Playwright, *flags: str) -> Browser:
    return playwright.chromium.launch(executable_path=on_path(), args=[*QUIET, *flags])


def _from_debian(package: str) -> bool:
    """Says whether this user may install the system's packages."""
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    if is_root and shutil.which("apt-get") and Path("/etc/debian_version").exists():
        subprocess.run(["apt-get", "update", "-qq"], check=True)
        subprocess.run(["apt-get", "install", "-y", "-qq", package], check=False)
    return is_root


def install_chromium() -> None:
    with sync_playwright() as playwright:
        if on_path() or Path(playwright.chromium.executable_path).exists():
            return
    with_libraries = ["--with-deps"] * _from_debian(CHROMIUM[0])
    if not on_path():  # Ubuntu has no such package
        subprocess.run(
            [sys.executable, "-m", "playwright", "install", *with_libraries, "chromium"], check=True
        )


def install_firefox() -> None:
    if not on_path(FIREFOX):
        _from_debian("firefox-esr")
    if not on_path(FIREFOX):
        sys.exit("Install Firefox, and put it on the PATH.")


if __name__ == "__main__":
    {"chromium": install_chromium, "firefox": install_firefox}[sys.argv[1]]()
