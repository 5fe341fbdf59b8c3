"""What `detection-lab --build-site` does."""
