"""The error that a user is meant to read."""


class InputError(Exception):
    """Unusable input, exit status 2. One line names the place, the cause and the cure."""
