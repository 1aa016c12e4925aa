"""Finds the content that answers a question, and how sure that is."""
