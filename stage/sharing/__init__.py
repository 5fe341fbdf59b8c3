"""What comes in and goes out: links, saved lessons, uploads and exports."""
