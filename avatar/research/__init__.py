"""Recordings, replays, and the views and exports that explain them."""
