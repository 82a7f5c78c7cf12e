"""Crawling a real API, or a Python function, with the crawlers of the simulator."""
