import argparse
import os
import platform

from . import classroom, incidents, library, network, pages, pretrained, site, stock, teaching

PARTS = {
    "stock": stock.run,
    "gestures": pages.every_gesture,
    "further": lambda: pages.every_gesture(pages.FURTHER),
    "visits": pages.visits_and_files,
    "site": site.run,
    "library": library.run,
    "classroom": classroom.run,
    "network": network.run,
    "incidents": incidents.run,
    "pretrained": pretrained.run,
    "teaching": teaching.run,
}

parser = argparse.ArgumentParser(prog="make bench ARGS=")
parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
for name in parser.parse_args().parts or PARTS:
    PARTS[name]()
