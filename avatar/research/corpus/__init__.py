"""Replays many files: on every core, in a fixed order, and only what is not yet done."""
