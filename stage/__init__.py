"""What every lesson is shown with. See docs/architecture.md."""
