"""A small ConvNet in numpy, and the two networks that the lessons build from it."""
