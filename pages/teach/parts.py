"""What the three views share: the tabs, the thumbnails and the Train button."""

import io
from functools import lru_cache

from PIL import Image, ImageOps

from stage import kit as k

from . import actions as a
from .photos import Photo
from .state import State

MODES = {"label": "1 Label", "learn": "2 Learn", "try": "3 Try it"}
STRIP, SHEET = 11, 12  # photos
THUMBNAIL = (96, 72)


def tabs(state: State, *headline: k.Node) -> k.Node:
    choice = k.tabs("Stage", k.bind(a.set_mode, value=state.mode), MODES)
    return k.node("div.views", choice, k.stats(*headline) if headline else None)


def keyed(label: str, key: str, *sends: object, **attributes: object) -> k.Node:
    """A button that a key presses too."""
    face = k.node("span", f"{label} " * bool(label), k.node("kbd", key.upper()))
    names = {"aria_label": label, "aria_keyshortcuts": key, "data_key": key, **attributes}
    return k.button(face, *sends, **names)  # type: ignore[arg-type]


def train_button(state: State) -> k.Node:
    if state.training:
        return k.button("Stop", a.stop_training)
    return k.needing_detr("Train", a.train)


def add_photos(camera: str) -> k.Node:
    return k.group(
        k.node("button", "Add photos", data_do="pick"),
        k.node("button", "Use the camera", data_do=camera),
    )


@lru_cache(maxsize=2048)
def _thumbnail(item: str) -> str:
    image = Image.open(io.BytesIO(k.sprite_bytes(f"item/{item}")))
    image.draft("RGB", THUMBNAIL)
    return k.data_url(k.to_jpeg(ImageOps.fit(image.convert("RGB"), THUMBNAIL), 60))


def _status(photo: Photo) -> tuple[str, str]:
    """A badge, and the same in words."""
    if photo.objects is None:
        return "?", "not labelled"
    return str(len(photo.objects)), k.counted(len(photo.objects), "box", "boxes")


def _thumbnails(state: State, first: int, count: int) -> list[k.Node]:
    shown = []
    for at, photo in enumerate(state.photos[first : first + count], first):
        badge, words = _status(photo)
        image = k.node("img", src=_thumbnail(photo.item), alt="")
        face = k.node("span", image, k.node("b.todo" if photo.objects is None else "b", badge))
        about = f"Photo {at + 1}: {words}"
        names = {"aria_label": about, "title": about, "aria_current": at == state.index and "true"}
        shown.append(k.button(face, a.open_photo, at, style="thumbnail", **names))
    return shown


def contact_sheet(state: State) -> k.Node:
    """A page at a time, so that the photos hold still. Many classes leave it less height."""
    shown = _thumbnails(state, state.index // SHEET * SHEET, SHEET)
    return k.node("div.contact-sheet" + ".low" * (len(state.scene.names) > 3), *shown)


def strip(state: State) -> k.Node:
    first = max(0, min(state.index - STRIP // 2, len(state.photos) - STRIP))
    return between_arrows(k.node("div", *_thumbnails(state, first, STRIP)))


def between_arrows(middle: k.Node) -> k.Node:
    return k.node(
        "div.strip",
        keyed("←", "p", a.turn_photo, False, aria_label="Previous photo"),
        middle,
        keyed("→", "n", a.turn_photo, True, aria_label="Next photo"),
    )


def which_photo(state: State, *more: k.Child) -> k.Node:
    number = k.bind(a.open_number, value=state.index + 1, low=1, high=len(state.photos), whole=True)
    name = k.node("b", k.shortened(state.photos[state.index].name, 28))
    count = k.node("span", f"of {len(state.photos):,}:")
    return k.node("div.pager", k.number("Photo", number), count, name, *more)


def waiting_for_detr(state: State, name: str) -> k.Node:
    """In the place of what DETR has yet to give. `name` is the button that asks for it."""
    if state.may_use_detr:
        return k.progress("DETR is looking…", 0.3)
    problem = k.says(state.problem, tone="bad") if state.problem else None
    return k.stack(problem, k.group(k.needing_detr(name, a.fetch_detr, style="")))
