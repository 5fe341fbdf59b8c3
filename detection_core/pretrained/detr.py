"""DETR: a backbone, an encoder that relates its patches, and 100 queries that each give a box."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..boxes import Detections, Floats, Size, cxcywh_to_xyxy, to_pixels
from ..loss import sigmoid, softmax
from . import transformer as t
from .resnet import ResNet
from .weights import Weights, WeightsError, read, under

if TYPE_CHECKING:
    from PIL.Image import Image

BILINEAR = 2  # Pillow's number for it
LAYERS = 6  # of the encoder, and of the decoder
PATCH = 32  # pixels
SHORTER_SIDE, LONGEST_SIDE = 480, 1333
MEAN, SPREAD = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)  # ImageNet's


@dataclass(frozen=True, eq=False)
class Decoding:
    """One entry for each layer of the decoder. The last is DETR's answer."""

    detections: list[Detections]  # one box for each query
    attention: list[Floats]  # (queries, rows, columns): where each looked


def input_size(size: Size, shorter_side: int = SHORTER_SIDE) -> tuple[int, int]:
    """A picture keeps its shape."""
    scale = min(shorter_side / min(size), max(LONGEST_SIDE, shorter_side) / max(size))
    width, height = (max(1, round(side * scale)) for side in size)
    return width, height


class Detr:
    def __init__(self, weights: Weights, names: list[str]) -> None:
        self.names = names
        self.backbone = ResNet(under(weights, "model.backbone.conv_encoder.model"))
        self.encoder = [under(weights, f"model.encoder.layers.{n}") for n in range(LAYERS)]
        self.decoder = [under(weights, f"model.decoder.layers.{n}") for n in range(LAYERS)]
        self.queries = weights["model.query_position_embeddings.weight"]
        self.rest = {name: w.squeeze() for name, w in weights.items() if "backbone" not in name}

    def detect(self, image: "Image", shorter_side: int = SHORTER_SIDE) -> Detections:
        """One box for each query, in order, in the image's pixels."""
        if shorter_side < PATCH:
            raise ValueError(f"shorter_side must be at least {PATCH}, got {shorter_side}")
        memory = self.encode(image, input_size(image.size, shorter_side))
        return self.decode(memory, image.size).detections[-1]

    def encode(self, image: "Image", size: tuple[int, int]) -> Floats:
        """The image, resized to `size`, as (rows, columns, 256): what each patch shows."""
        pixels = np.asarray(image.convert("RGB").resize(size, BILINEAR))
        patches = self.backbone(((pixels / np.float32(255) - MEAN) / SPREAD)[None])[0]
        rows, columns, _ = patches.shape
        x = t.linear(patches.reshape(rows * columns, -1), self.rest, "model.input_projection")
        position = t.positions(rows, columns, x.shape[1])
        for w in self.encoder:
            x = t.feed_forward(t.self_attention(x, position, w), w)
        return x.reshape(rows, columns, -1)

    def decode(self, memory: Floats, image_size: Size, self_attention: bool = True) -> Decoding:
        """Self-attention is how the queries agree on which of them takes an object."""
        rows, columns, channels = memory.shape
        memory, position = memory.reshape(-1, channels), t.positions(rows, columns, channels)
        x, found = np.zeros_like(self.queries), Decoding([], [])
        for w in self.decoder:
            if self_attention:
                x = t.self_attention(x, self.queries, w)
            else:  # the layers that follow still expect its norm
                x = t.layer_norm(x, w, "self_attn_layer_norm")
            x, looks = t.cross_attention(x, self.queries, memory, position, w)
            x = t.feed_forward(x, w)
            found.detections.append(self.read_out(x, image_size))
            found.attention.append(looks.reshape(-1, rows, columns))
        return found

    def read_out(self, x: Floats, image_size: Size) -> Detections:
        """A query's score is the chance of its likeliest class, other than "no object"."""
        w = self.rest
        x = t.layer_norm(x, w, "model.decoder.layernorm")
        chances = softmax(t.linear(x, w, "class_labels_classifier"))[:, :-1]
        for n in (0, 1):
            x = np.maximum(t.linear(x, w, f"bbox_predictor.layers.{n}"), 0)
        cxcywh = sigmoid(t.linear(x, w, "bbox_predictor.layers.2"))
        xyxy = to_pixels(cxcywh_to_xyxy(cxcywh), image_size)
        return Detections(xyxy, chances.max(axis=1), chances.argmax(axis=1))


def load_detr(folder: Path | str | None = None) -> Detr:
    """From a folder with config.json and model.safetensors, or else from Hugging Face (167 MB)."""
    try:
        return Detr(*read(folder))
    except KeyError as error:
        raise WeightsError(f"These are not DETR's weights: they lack {error}.") from None
