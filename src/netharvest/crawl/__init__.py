"""Query models, crawlers and the simulator."""
