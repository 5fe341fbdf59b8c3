"""What is in the picture: scenes, their pictures and their candidate boxes."""
