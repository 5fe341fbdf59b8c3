"""Uploads, kept in memory under keys that only their owner's browser knows."""

import secrets
from dataclasses import dataclass
from threading import Lock

from cachetools import LRUCache

from detection_core.files import Dataset

CAPACITY_BYTES = 200_000_000
GONE = "Your upload is gone from the server. The boxes you drew are kept; upload it again to go on."


@dataclass(frozen=True, eq=False)
class Upload:
    """`picture` shows image `pictured` of `boxes`."""

    boxes: Dataset
    picture: bytes = b""  # a JPEG, reduced for showing
    pictured: int = 0

    @property
    def bytes(self) -> int:
        rows = sum(map(len, self.boxes.truths)) + sum(map(len, self.boxes.detections))
        return len(self.picture) + 50 * rows + 2_000 * len(self.boxes.images)


_uploads: LRUCache[str, Upload] = LRUCache(CAPACITY_BYTES, getsizeof=lambda upload: upload.bytes)
_lock = Lock()


def new_key() -> str:
    return secrets.token_urlsafe(18)


def put(upload: Upload) -> str:
    if upload.bytes > CAPACITY_BYTES / 2:
        raise ValueError(f"{len(upload.boxes.images):,} images are more than the app can hold")
    key = new_key()
    with _lock:
        _uploads[key] = upload
    return key


def get(key: str) -> Upload | None:
    with _lock:
        return _uploads.get(key)
