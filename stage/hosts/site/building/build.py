"""The whole build. Its two folders are named by their contents, so a browser may keep them."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZIP_STORED

from detection_core.street import drawings

from .... import items
from ....lesson import Lessons
from ....model import ASSETS
from ....sharing.figures import fonts
from ..running import DRAWINGS
from ..running.serving import MANIFEST, Manifest
from . import bundles, folder, pages, pictures, runtime
from .baking import Baked, bake
from .bundles import Files, bundle, compiled, files_in, squeezed

HERE = Path(__file__).parent
WEB = {"stage": HERE.parents[2] / "web", "host": HERE.parent / "web"}
SERVICE_WORKER = "cache.js"  # it must lie at the top, to serve all below it


def build(
    target: Path, menus: pages.Menus, lesson: Path | None, tell: Callable[[str], None]
) -> Files:
    """Raises `Refused` with the reason, and then leaves `target` as it was."""
    folder.earlier_build(target)
    every = {each.slug: each for menu in menus.values() for each in menu}
    lessons = {slug: each for slug, each in every.items() if not each.receives}
    baked, app = _baked(every, lessons, lesson), bundles.the_app()
    with TemporaryDirectory() as name:
        work = Path(name)
        tell("Fetching Python for the browser…")
        pyodide = runtime.fetch_pyodide(work)
        wheels = files_in(runtime.fetch_wheels(work / "wheels"))
        packages = runtime.used({n: data for n, data in wheels.items() if ".dist-info/" not in n})
        bundles.write(packages, work / "packages")
        tell("Drawing the pictures, and running each lesson…")
        ours = _our_python(work, app, baked.manifest)
        bundles.write(ours, work / "lab")
        (out := work / "out").mkdir()
        runtime.run_node("node", [HERE / "rehearse.mjs", pyodide, work], "Running the lessons")
        python = _python(pyodide, packages, out)
        lab = {
            "lab.bin": bundle(compiled(ours, files_in(out / "lab"), keep_source=True)),
            "detection-lab.zip": bundles.zipped(_under("detection-lab/", app)),
            "licences.txt": _licences(wheels),
            **files_in(out / "first", "first/"),
            **_web(),
            **pictures.ready_made(baked.photos),
            **baked.files,
        }
    site: dict[str, Any] = {
        "python": _named("python", python),
        "lab": _named("lab", lab),
        "pages": list(lessons),
        "bytes": sum(len(data) for name, data in python.items() if name.endswith(".bin"))
        + len(lab["lab.bin"]),
    }
    site["first"] = [*_under(site["python"], python), site["lab"] + "lab.bin"]
    site["first"] += ["./", *(f"{slug}/" for slug in lessons)]
    scripts = [name for name in lab if name.endswith(".js")]
    files = {
        **_under(site["python"], python),
        **_under(site["lab"], lab),
        **pages.every_page(menus, lessons, scripts, site),
        SERVICE_WORKER: (WEB["host"] / SERVICE_WORKER).read_bytes(),
        ".nojekyll": b"",  # GitHub Pages serves the files as they are
    }
    folder.replace(target, files)
    return files


def _baked(every: Lessons, lessons: Lessons, path: Path | None) -> Baked:
    manifest = Manifest(modules=[each.module for each in lessons.values()])
    return bake(manifest, path, every, lessons) if path else Baked(manifest, {}, [])


def _our_python(work: Path, app: Files, manifest: Manifest) -> Files:
    drawings.store(work / DRAWINGS)
    needed = (".py", ".toml", ".json", ".npz")
    return {
        **{name: data for name, data in app.items() if name.endswith(needed)},
        "orjson.py": (HERE.parent / "running/orjson.py").read_bytes(),
        DRAWINGS: (work / DRAWINGS).read_bytes(),
        MANIFEST: manifest.model_dump_json().encode(),
    }


def _python(pyodide: Path, packages: Files, out: Path) -> Files:
    stdlib = runtime.used(bundles.unzipped(pyodide / "python_stdlib.zip"))
    stdlib = compiled(stdlib, files_in(out / "stdlib"))
    return {
        # Many hosts do not know that .mjs is JavaScript.
        "pyodide.js": (pyodide / "pyodide.mjs").read_bytes(),
        "glue.bin": squeezed((pyodide / "pyodide.asm.mjs").read_bytes()),
        "lock.bin": squeezed((pyodide / "pyodide-lock.json").read_bytes()),
        "wasm.bin": squeezed((pyodide / "pyodide.asm.wasm").read_bytes()),
        "stdlib.bin": squeezed(bundles.zipped(stdlib, ZIP_STORED)),
        "packages.bin": bundle(compiled(packages, files_in(out / "packages"))),
    }


def _web() -> Files:
    found = files_in(WEB["stage"], "stage/") | files_in(WEB["host"], "host/")
    styles = [data for name, data in found.items() if name.endswith(".css")]
    scripts = {name: data for name, data in found.items() if name.endswith(".js")}
    del scripts[f"host/{SERVICE_WORKER}"]
    return scripts | {
        "site.css": b"\n".join([pages.theme().encode(), *styles]),
        "font.ttf": Path(fonts.FILE).read_bytes(),
        "icon.svg": (ASSETS / "icon.svg").read_bytes(),
    }


def _licences(wheels: Files) -> bytes:
    found = {name: data for name, data in wheels.items() if ".dist-info/licenses/" in name}
    found[fonts.NAME] = (Path(fonts.FILE).parents[1] / "LICENSE").read_bytes()
    return b"\n\n".join(f"== {name} ==\n\n".encode() + text for name, text in found.items())


def _named(name: str, files: Files) -> str:
    keys = " ".join(f"{each} {items.key_of(data)}" for each, data in sorted(files.items()))
    return f"{name}-{items.key_of(keys.encode())[:10]}/"


def _under(prefix: str, files: Files) -> Files:
    return {f"{prefix}{name}": data for name, data in files.items()}
