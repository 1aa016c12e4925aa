"""`python -m avatar` is the `avatar` command."""

from avatar.cli import main

main()
