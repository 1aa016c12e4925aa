"""Answers with a language model. Slow to import."""
