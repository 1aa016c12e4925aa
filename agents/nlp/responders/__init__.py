"""Turns a plan into words, from the sheet, a skill or a language model."""
