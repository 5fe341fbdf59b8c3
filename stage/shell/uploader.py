"""The one uploader: pictures, box files and saved lessons."""

from collections.abc import Mapping
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass, replace

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from detection_core.files.reading import naming
from detection_core.files.yolo import SCORE_COLUMNS

from .. import workers
from ..lesson import AnyLesson, Lessons, LessonState
from ..scene import store
from ..scene.model import ASSETS, Scene
from ..sharing import saving
from ..sharing.uploads import Photo, Tray, Understood, scene_of, understand, with_objects_of
from .desk import Committed, Desk

FORMATS = (
    "A picture with YOLO, COCO, VOC or CSV boxes, or a saved lesson. "
    "Boxes with scores are candidates; boxes without are truth."
)


@dataclass(frozen=True)
class Uploader:
    lessons: Lessons
    lesson: AnyLesson
    now: Committed | None
    desk: Desk

    @property
    def state(self) -> LessonState:
        return self.now.state if self.now else self.lesson.start()

    @property
    def commit_id(self) -> object:
        return self.now and self.now.id

    def _key(self, widget: str) -> str:
        """A new key after each upload resets the questions about the last one."""
        return f"{widget}-{len(self.desk.received)}"

    def receive(self) -> None:
        """Act on new files, or on a changed reading of the last ones."""
        listed = st.session_state.get("uploader") or []
        # After a restart the browser still lists files that the server no longer has.
        held = (file for file in listed if isinstance(file, UploadedFile))
        uploaded = [file for file in held if file.file_id not in self.desk.received]
        reading = {
            name: st.session_state.get(self._key(name)) for name in ("score_column", "image")
        }
        if uploaded:
            self._open({file.name: file.getvalue() for file in uploaded})
            self.desk.received.update(file.file_id for file in uploaded)
            if context := get_script_run_ctx(suppress_warning=True):
                for file in uploaded:  # what is needed of it is now in the tray
                    context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
        elif last := self.desk.understood:
            tray = replace(last.tray, **{name: value for name, value in reading.items() if value})
            if tray != last.tray:
                self._read(tray, {})

    def show(self) -> None:
        label = "Open your own files" if self.lesson.takes_files else "Open a saved lesson"
        st.file_uploader(label, accept_multiple_files=True, key="uploader")
        with st.container(key=self._key("received")):
            st.caption(FORMATS if self.lesson.takes_files else f"Its name ends in {saving.SUFFIX}.")
        found = self.desk.understood
        if found is None:
            return
        # Names in files are users' text: shown as code or with st.text, they are never Markdown.
        if found.error:
            cause = " ".join(found.error.replace("`", "'").split())
            st.error(f"Not opened, so the scene is as it was.\n\n`{cause}`")
        elif found.account:
            st.text("\n".join(found.account))
        if found.has_yolo_scores:
            index, key = SCORE_COLUMNS.index(found.tray.score_column), self._key("score_column")
            st.radio("YOLO's score column", SCORE_COLUMNS, index, key=key, horizontal=True)
        if found.images:
            st.selectbox("Which image?", found.images, None, key=self._key("image"))

    def _open(self, files: Mapping[str, bytes]) -> None:
        saved = next((name for name in files if name.lower().endswith(saving.SUFFIX)), None)
        if saved is None and self.lesson.takes_files:
            self._read(self._tray(), files)
            return
        name = saved or next(iter(files))
        try:
            with naming(name):
                page, state, route = saving.load(self.lessons, files[name])
        except ValueError as error:
            self.desk.understood = Understood(self._tray(), error=str(error))
        else:
            self.desk.understood = None
            opening = {"page": page, "state": state.model_dump_json()}
            self.desk.send("load", opening, f"Opened {name}.", route)

    def _tray(self) -> Tray:
        """New box files join the earlier ones, or else the picture that is on the stage."""
        earlier, scene = self.desk.understood, self.state.scene
        on_stage = self.desk.upload_key in self.state.uploads().values()
        on_its_way = self.commit_id == self.desk.upload_commit_id
        if earlier and (earlier.upload is None or on_stage or on_its_way):
            return replace(earlier.tray, image="")
        if scene.picture in ("astronaut", "coffee"):
            name = f"{scene.picture}.jpg"
            return Tray(Photo(name, (ASSETS / name).read_bytes(), scene.size))
        upload = store.get(scene.upload)
        return Tray(
            Photo(scene.title, upload.picture, scene.size) if upload and upload.picture else None
        )

    def _read(self, tray: Tray, files: Mapping[str, bytes]) -> None:
        try:
            found = workers.files.submit(
                understand, tray, files, self.lesson.takes_datasets
            ).result()
            key = store.put(found.upload) if found.upload else ""
        except (ValueError, BrokenExecutor) as error:
            found = Understood(tray, error=str(error))
        self.desk.understood = found
        if found.upload is None:
            return
        self.desk.upload_key, self.desk.upload_commit_id = key, self.commit_id
        notice = " ".join([*found.account[:4], "Undo brings back the last scene."])
        if len(found.upload.boxes.images) > 1:
            self.desk.send("dataset", key, notice)
            return
        scene = scene_of(found.upload, key)
        if found.only_candidates and _shows(self.state.scene, found.tray.photo):
            scene = with_objects_of(self.state.scene, scene)
        self.desk.send("upload", scene.model_dump(mode="json"), notice)


def _shows(scene: Scene, photo: Photo | None) -> bool:
    names = scene.title, f"{scene.picture}.jpg"
    return photo is not None and photo.size == scene.size and photo.name in names
