"""`avatar report`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

from avatar import private
from avatar.errors import InputError

if TYPE_CHECKING:
    from avatar.console.report import Item, Report

_MOST_SHOWN = 15  # Of answers and of groups. The CSV and the JSON have them all.
_MOST_WORDINGS = 4


def report(
    kiosk: Annotated[
        Path | None, typer.Argument(help="A kiosk folder. By default, all that have run here.")
    ] = None,
    days: Annotated[int | None, typer.Option(min=1, help="Only the last so many days.")] = None,
    csv: Annotated[Path | None, typer.Option(help="Also write the report to this file.")] = None,
    json: Annotated[bool, typer.Option("--json", help="Print one JSON line a kiosk.")] = False,
) -> None:
    """Show what visitors asked, the share answered, and what went unanswered."""
    from avatar.console.question_counts import Tally
    from avatar.console.report import as_csv, make_report
    from avatar.kiosk.folder import open_kiosk

    tallies = [Tally.of(open_kiosk(kiosk))] if kiosk else Tally.all()
    reports = [make_report(tally, days) for tally in tallies if tally.file.exists()]
    if csv:
        try:
            with private.create_file(csv) as file:
                file.write(as_csv(reports))
        except OSError as error:
            raise InputError(f"{csv}: {error.strerror}. Name another file for --csv.") from error
    if json:
        typer.echo(msgspec.json.Encoder().encode_lines(reports), nl=False)
    elif reports:
        typer.echo("\n\n".join("\n".join(map(_printable, _lines(one))) for one in reports))
    else:
        typer.echo("No questions have been counted yet. They are counted while `avatar run` runs.")


def _lines(report: "Report") -> list[str]:
    if not report.asked:
        return [f"{report.kiosk}: no questions"]
    share = report.answered / report.asked
    lines = [f"{report.kiosk}: {report.asked} asked, {report.answered} answered ({share:.0%})"]
    lines += ["", "By level", *map(_row, report.levels)]
    if report.answers:
        lines += ["", "Answers given", *map(_row, report.answers[:_MOST_SHOWN])]
        lines += _rest(len(report.answers) - _MOST_SHOWN)
    if report.unanswered:
        lines += ["", "Unanswered, grouped by likeness"]
        for group in report.unanswered[:_MOST_SHOWN]:
            first, *others = group.questions
            lines.append(f"{group.count:>7}  {first.name}")
            lines += [f"{'':>11}{other.name}" for other in others[: _MOST_WORDINGS - 1]]
        lines += _rest(len(report.unanswered) - _MOST_SHOWN)
    elif not report.keep_unanswered_days:
        lines += ["", "To keep unanswered questions, set keep_unanswered_days under [console]."]
    return lines


def _row(item: "Item") -> str:
    return f"{item.count:>7}  {item.name}"


def _rest(count: int) -> list[str]:
    return [f"{'':>9}and {count} more, which --csv has"] if count > 0 else []


def _printable(line: str) -> str:
    """A visitor can type the escape codes that command a terminal."""
    return "".join(character if character.isprintable() else " " for character in line)
