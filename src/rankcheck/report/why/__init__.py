"""The result of `why` in each format."""
