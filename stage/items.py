"""The cache of items: bytes that a browser keeps, named by their hash.

Anything here may vanish. Whoever then asks for it gets `Lacking`, and the browser sends it again.

An album is an item that lists others, its parts. Whatever needs the album needs them all, so that
no record has to name thousands of photos. A part is called "<album>/<hash>".
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from hashlib import sha256
from typing import TypeVar

from .fair_cache import FairCache
from .refusal import Refused

CAPACITY_BYTES = 400_000_000
MAX_ITEM_BYTES = 120_000_000
OVERHEAD_BYTES = 500
_ALBUM = b"album "

T = TypeVar("T")

_cache = FairCache(CAPACITY_BYTES)  # of items, and of what readers have made of them


class Lacking(Exception):
    """Its arguments are the keys of the items to send."""


def key_of(data: bytes) -> str:
    return sha256(data).hexdigest()[:32]


def put(data: bytes) -> str:
    if len(data) > MAX_ITEM_BYTES:
        raise Refused(f"One scene's files can hold at most {MAX_ITEM_BYTES // 10**6} MB.")
    key = key_of(data)
    _cache.put(key, data, len(data) + OVERHEAD_BYTES)
    return key


def bundled(parts: Sequence[bytes]) -> tuple[list[str], list[bytes]]:
    """What each part is called, and their album, if they are enough to need one."""
    keys = [key_of(part) for part in parts]
    if len(keys) < 2:
        return keys, []
    album = _ALBUM + " ".join(sorted(set(keys))).encode()
    folder = key_of(album)
    return [f"{folder}/{key}" for key in keys], [album]


def holder(name: str) -> str:
    """The key that a record must need, for the browser to keep an item or a part."""
    return name.partition("/")[0]


def own_key(name: str) -> str:
    return name.rpartition("/")[2]


def parts_of(keys: Iterable[str]) -> list[str]:
    albums = {key: data for key, data in get_all(keys).items() if data.startswith(_ALBUM)}
    return [f"{key}/{part}" for key, data in albums.items() for part in data.decode().split()[1:]]


def with_parts(keys: Collection[str]) -> dict[str, bytes]:
    return get_all([*keys, *parts_of(keys)])


def get_all(keys: Iterable[str]) -> dict[str, bytes]:
    entries = {key: _cache.get(own_key(key)) for key in keys}
    if lacking := [key for key, entry in entries.items() if entry is None]:
        raise Lacking(*lacking)
    return entries


def get(key: str) -> bytes:
    return get_all([key])[key]


def read(key: str, reader: Callable[[bytes], T]) -> T:
    """What `reader` makes of an item. It runs once, for as long as there is room."""
    result: T | None = _cache.get((key, reader))
    if result is None:
        result = reader(data := get(key))
        _cache.put((key, reader), result, 2 * len(data) + OVERHEAD_BYTES)
    return result
