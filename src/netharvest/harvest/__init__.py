"""Harvesting every document about an entity from a capped search engine."""
