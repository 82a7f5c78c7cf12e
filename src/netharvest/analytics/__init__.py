"""Querying and analysing a graph: Cypher, vertex programs, and Spark."""
