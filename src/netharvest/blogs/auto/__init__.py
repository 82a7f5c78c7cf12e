"""The default clustering, which chooses its own resolution."""
