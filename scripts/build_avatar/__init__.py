"""Builds the default avatar from MakeHuman's CC0 data: `python -m scripts.build_avatar`.

Lengths are MakeHuman's decimetres until the file is written. The origin is at the height of the
eyes; x is the character's left, y is up and z is forward.
"""
