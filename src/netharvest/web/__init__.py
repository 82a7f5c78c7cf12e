"""What every live collection shares: pacing, retries, tokens and saved state."""
