"""Calls staff when a visitor needs them, and lets the visitor know what came of it."""
