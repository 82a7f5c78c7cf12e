"""Figures, findings and the report page."""
