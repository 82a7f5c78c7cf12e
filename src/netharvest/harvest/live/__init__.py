"""Harvesting from a real search engine, described in YAML."""
