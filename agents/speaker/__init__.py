"""Text to audio and marks."""
