"""`adaptive`: a crawler that learns which query will bring the most new nodes."""
