"""Input validation and size limits."""
