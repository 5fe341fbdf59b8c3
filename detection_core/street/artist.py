"""A backdrop or a figure by its name, as a Pillow image."""

from PIL import Image

from .backdrop import draw_backdrop
from .figures import draw_figure


def draw(name: str, backdrop_scale: float, figure_scale: float) -> Image.Image:
    """It comes out at half its scale, which smooths the edges."""
    kind, *numbers = name.split("/")
    if kind == "backdrop":
        return draw_backdrop(int(numbers[0]), backdrop_scale).reduce(2)
    class_id, look = map(int, numbers)
    return draw_figure(class_id, look, figure_scale).reduce(2)
