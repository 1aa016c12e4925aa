"""Typed Python functions that work an answer out."""
