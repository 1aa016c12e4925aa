"""`avatar check`"""

import sys
from collections.abc import Sized

import typer

from avatar.commands.options import KioskArgument


def check(kiosk: KioskArgument = None) -> None:
    """Find the faults in a kiosk's files, and print its priority matrix."""
    from rich.console import Console

    from avatar.commands.review import Review
    from avatar.kiosk.matrix import matrix_table

    review = Review(kiosk)
    if review.matrix and not review.faults:  # Faults must not be lost among its lines.
        Console(width=None if sys.stdout.isatty() else 160).print(matrix_table(review.matrix))
    for kind, findings in (("warning", review.warnings), ("error", review.faults)):
        for finding in findings:
            print(f"{kind}: {finding}", file=sys.stderr)
    tally = f"{_count(review.faults, 'error')} and {_count(review.warnings, 'warning')}"
    if review.faults:
        print(f"The check failed, with {tally}.", file=sys.stderr)
        raise typer.Exit(1)
    content = review.content
    parts = {
        "answer": content.rows,
        "skill": content.skills,
        "table": content.tables,
        "passage": content.passages,
    }
    held = ", ".join(_count(items, noun) for noun, items in parts.items())
    print(f"{content.name} is ready to run: {held}, {tally}.")


def _count(items: Sized, noun: str) -> str:
    return f"{len(items)} {noun}{'' if len(items) == 1 else 's'}"
