"""Where DETR's weights come from: Hugging Face, at one revision, or a folder.

The packages for that load on use, so that the model can be read and shown without them.
"""

import hashlib
import json
from pathlib import Path
from typing import Any

from ..boxes import Floats

REPOSITORY = "facebook/detr-resnet-50"
REVISION = "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b"
CONFIG, ARRAYS = "config.json", "model.safetensors"
BYTES = 166_587_896
SHA256 = "830f5e2eeaada8c8c8281779dcc8ab12833972eb8514ed0a35be6c1d4420ad81"
UNREACHED = (
    "DETR could not be downloaded: Hugging Face cannot be reached. Check the connection of the "
    "computer that runs this app, and try again."
)
FORBIDDEN = (
    "DETR was not downloaded: HF_HUB_OFFLINE forbids that on the computer that runs this app."
)
INTERRUPTED = (
    "DETR's download was interrupted. Check the connection and the free disk space, and try again."
)
DAMAGED = "The downloaded copy of DETR was damaged, and has been removed. Download it again."

Weights = dict[str, Floats]


class WeightsError(ValueError):
    """They could not be fetched, or are damaged. The message is for the user."""


def cached() -> Path | None:
    """The folder, if they have been downloaded."""
    import huggingface_hub as hub

    config = hub.try_to_load_from_cache(REPOSITORY, CONFIG, revision=REVISION)
    arrays = hub.try_to_load_from_cache(REPOSITORY, ARRAYS, revision=REVISION)
    return Path(config).parent if isinstance(config, str) and isinstance(arrays, str) else None


def download(progress_bar: Any = None) -> Path:
    """Gives their folder. `progress_bar` is a class like tqdm."""
    import huggingface_hub as hub
    from huggingface_hub.constants import HF_HUB_OFFLINE

    if HF_HUB_OFFLINE:
        raise WeightsError(FORBIDDEN)
    failure = UNREACHED
    try:
        # With no connection this fails at once, where a download would retry for half a minute.
        hub.get_hf_file_metadata(hub.hf_hub_url(REPOSITORY, CONFIG, revision=REVISION), timeout=10)
        failure = INTERRUPTED
        hub.hf_hub_download(REPOSITORY, CONFIG, revision=REVISION)
        path = hub.hf_hub_download(REPOSITORY, ARRAYS, revision=REVISION, tqdm_class=progress_bar)
    except Exception as error:  # its own, its HTTP client's, or the disk's
        raise WeightsError(failure) from error
    return Path(path).parent


def read(folder: Path | str | None) -> tuple[Weights, list[str]]:
    """The arrays and the class names, downloaded first if no folder is given."""
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    ours = folder is None
    folder = (cached() or download()) if folder is None else Path(folder)
    try:
        if ours and _digest(folder / ARRAYS) != SHA256:
            raise ValueError("its checksum is wrong")
        labels = json.loads((folder / CONFIG).read_bytes())["id2label"]
        return load_file(folder / ARRAYS), [labels[str(n)] for n in range(len(labels))]
    except (OSError, ValueError, LookupError, TypeError, SafetensorError) as error:
        if not ours:
            raise WeightsError(
                f"DETR's folder needs a whole {CONFIG} and {ARRAYS}, as in {REPOSITORY}."
            ) from error
        for name in (CONFIG, ARRAYS):  # the cache's link, and the file behind it
            (folder / name).resolve().unlink(missing_ok=True)
            (folder / name).unlink(missing_ok=True)
        raise WeightsError(DAMAGED) from error


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def under(weights: Weights, prefix: str) -> Weights:
    """The arrays of one part, by the rest of their names."""
    start = f"{prefix}."
    return {name.removeprefix(start): w for name, w in weights.items() if name.startswith(start)}
