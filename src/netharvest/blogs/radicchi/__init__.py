"""Weighted Radicchi clustering (Radicchi, Castellano, Cecconi, Loreto and Parisi, PNAS 2004)."""
