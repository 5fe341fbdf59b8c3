"""One set of colours. White text is readable on each class colour."""

# The first three differ in hue and lightness for the common kinds of colour blindness.
CLASS_COLOURS = (
    *("#c85200", "#0072b2", "#aa3377", "#007a5e", "#6b4fbb"),
    *("#8a6100", "#00798c", "#b3261e", "#3f51b5", "#5c6b1f"),
)
INK = "#23283a"
GREY = "#677085"
ACCENT = "#6b4fbb"
INTERSECTION = "#ffd60a"
UNION = "#1fb85f"
GOOD = "#007a5e"
BAD = "#c62828"


def class_colour(class_id: int) -> str:
    return CLASS_COLOURS[class_id % len(CLASS_COLOURS)]
