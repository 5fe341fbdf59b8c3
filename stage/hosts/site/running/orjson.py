"""The part of orjson that we use, on pydantic's JSON. orjson has no WebAssembly wheel."""

from collections.abc import Callable
from typing import Any

from pydantic_core import from_json, to_json

OPT_SERIALIZE_NUMPY = OPT_PASSTHROUGH_DATACLASS = 0
loads = from_json


def dumps(value: Any, default: Callable[[Any], Any] | None = None, option: int = 0) -> bytes:
    return to_json(value, inf_nan_mode="null", fallback=default or (lambda array: array.tolist()))
