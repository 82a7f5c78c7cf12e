"""The one Graph type, its file formats and its properties."""
