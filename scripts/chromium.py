"""Find a Chromium for the tests and benchmarks. Run as a script, install one if there is none."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import Browser, Playwright, sync_playwright

NAMES = ("chromium", "chromium-browser", "google-chrome")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def on_path() -> str | None:
    return next(filter(None, map(shutil.which, NAMES)), None)


def launch(playwright: Playwright) -> Browser:
    return playwright.chromium.launch(executable_path=on_path(), args=QUIET)


def install() -> None:
    with sync_playwright() as playwright:
        if on_path() or Path(playwright.chromium.executable_path).exists():
            return
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    if is_root and shutil.which("apt-get") and Path("/etc/debian_version").exists():
        subprocess.run(["apt-get", "update", "-qq"], check=True)
        # Debian's own package. Ubuntu has none, and falls through to Playwright's.
        subprocess.run(["apt-get", "install", "-y", "-qq", "chromium"], check=False)
    if not on_path():
        with_libraries = ["--with-deps"] if is_root else []
        subprocess.run(
            [sys.executable, "-m", "playwright", "install", *with_libraries, "chromium"], check=True
        )


if __name__ == "__main__":
    install()
