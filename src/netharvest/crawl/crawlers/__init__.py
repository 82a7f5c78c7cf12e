"""The compiled crawlers. Each has a `choose` and a `learn`, and sees nothing but replies."""
