"""Files in and out: archives, text, tables and atomic writes."""
