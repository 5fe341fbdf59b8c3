"""From a gesture in the browser to the next frame."""
