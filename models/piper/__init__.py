"""Piper voices, streamed and repeatable."""
