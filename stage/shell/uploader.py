"""The one uploader: pictures, box files and saved lessons."""

from collections.abc import Mapping
from dataclasses import replace

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from detection_core.files.reading import naming
from detection_core.files.yolo import SCORE_COLUMNS

from .. import workers
from ..lesson import AnyLesson, Lessons
from ..scene import store
from ..scene.model import ASSETS
from ..sharing import saving
from ..sharing.uploads import Photo, Tray, Understood, scene_of, understand, with_objects_of
from .mount import committed, send

FORMATS = (
    "A picture with YOLO, COCO, VOC or CSV boxes, or a saved lesson. Boxes with scores are "
    "candidates."
)


def show_uploader(lessons: Lessons, lesson: AnyLesson) -> None:
    key = f"files-{st.session_state.get('uploads', 0)}"
    label = "Open your own files" if lesson.takes_files else "Open a saved lesson"
    st.file_uploader(
        label, accept_multiple_files=True, key=key, on_change=_receive, args=(lessons, lesson, key)
    )
    if lesson.takes_files:
        st.caption(FORMATS)
    found: Understood | None = st.session_state.get("understood")
    if found is None:
        return
    # Names in files are users' text, so they are shown with st.text, never as Markdown.
    if found.error:
        st.error("Not opened. The scene is as it was.")
        st.text(found.error)
    elif found.account:
        st.text("\n".join(found.account))
    if found.has_yolo_scores:
        index = SCORE_COLUMNS.index(found.tray.score_column)
        options = {"key": f"score_column/{key}", "horizontal": True, "on_change": _reread}
        st.radio(
            "YOLO's score is in the column that is",
            SCORE_COLUMNS,
            index,
            args=(lesson, options["key"]),
            **options,
        )  # type: ignore[call-overload]
    if found.images:
        chosen = found.images.index(found.tray.image) if found.tray.image else None
        name = f"image/{key}"
        st.selectbox(
            "Which image?", found.images, chosen, key=name, on_change=_reread, args=(lesson, name)
        )


def _receive(lessons: Lessons, lesson: AnyLesson, key: str) -> None:
    uploaded = st.session_state[key]
    files = {file.name: file.getvalue() for file in uploaded}
    # Empty the uploader and free its bytes: what is needed of them is kept in the tray.
    st.session_state["uploads"] = st.session_state.get("uploads", 0) + 1
    if context := get_script_run_ctx():
        for file in uploaded:
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]

    saved = next((name for name in files if name.lower().endswith(saving.SUFFIX)), None)
    if saved is None and lesson.takes_files:
        _read(lesson, _tray(lesson), files)
    elif files:
        name = saved or next(iter(files))
        try:
            with naming(name):
                page, state, route = saving.load(lessons, files[name])
        except ValueError as error:
            _report(Understood(_tray(lesson), error=str(error)))
        else:
            st.session_state.pop("understood", None)
            send("load", {"page": page, "state": state.model_dump_json()}, f"Opened {name}.", route)


def _tray(lesson: AnyLesson) -> Tray:
    """New box files join the earlier ones, or else the picture that is on the stage."""
    now, earlier = committed(lesson), st.session_state.get("understood")
    scene = now.state.scene if now else lesson.start().scene
    on_stage = now.state.uploads().values() if now else ()
    if earlier and (earlier.upload is None or st.session_state.get("upload_key") in on_stage):
        return replace(earlier.tray, image="")  # type: ignore[no-any-return]
    if scene.picture in ("astronaut", "coffee"):
        name = f"{scene.picture}.jpg"
        return Tray(Photo(name, (ASSETS / name).read_bytes(), scene.size))
    upload = store.get(scene.upload)
    return Tray(
        Photo(scene.title, upload.picture, scene.size) if upload and upload.picture else None
    )


def _reread(lesson: AnyLesson, key: str) -> None:
    setting = {key.partition("/")[0]: st.session_state[key] or ""}
    _read(lesson, replace(st.session_state["understood"].tray, **setting), {})


def _read(lesson: AnyLesson, tray: Tray, files: Mapping[str, bytes]) -> None:
    found = workers.submit(understand, tray, files, lesson.takes_datasets).result()
    try:
        key = store.put(found.upload) if found.upload else ""
    except ValueError as error:
        found = Understood(tray, error=str(error))
    if found.upload is None:
        _report(found)
        return
    st.session_state["understood"], st.session_state["upload_key"] = found, key
    data, notice = found.upload.boxes, " ".join(found.account) + " Undo brings back the last scene."
    if len(data.images) > 1:
        send("dataset", key, notice)
        return
    now = committed(lesson)
    scene = scene_of(found.upload, key)
    if (
        now
        and found.only_candidates
        and found.tray.photo
        and _shows(now.state.scene, found.tray.photo)
    ):
        scene = with_objects_of(now.state.scene, scene)
    send("upload", scene.model_dump(mode="json"), notice)


def _shows(scene: Scene, photo: Photo) -> bool:
    return photo.size == scene.size and photo.name in (scene.title, f"{scene.picture}.jpg")


def _report(found: Understood) -> None:
    st.session_state["understood"] = found
    st.session_state.pop("inbox", None)
