"""People, engagement and gestures."""
