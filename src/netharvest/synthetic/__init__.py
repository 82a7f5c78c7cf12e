"""Generated data with planted communities."""
