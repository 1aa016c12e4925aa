"""Puts a whole engine together, for `avatar run` and for a program that embeds one."""
