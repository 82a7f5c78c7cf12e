"""The strategies. Each sees only the replies that were paid for, never the engine."""
