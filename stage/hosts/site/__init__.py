"""A static site: `building` writes the files, and `running` is the Python in the browser."""
