"""How often the engine is right, on public data."""
