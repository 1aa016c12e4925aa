"""Gets missing models, with progress bars."""

from collections.abc import Iterable
from contextlib import nullcontext

from models.store import Model, Store


def fetch_models(models: Iterable[Model], store: Store) -> None:
    missing = [model for model in models if not store.has(model)]
    if not missing:
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.DownloadColumn(),
    )
    bars = progress.Progress(*columns, console=Console(stderr=True), transient=True)
    steps: dict[str, progress.TaskID] = {}

    def report(step: str, done: int, total: int | None) -> None:
        if step not in steps:
            for earlier in steps.values():
                bars.update(earlier, visible=False)
            steps[step] = bars.add_task(step, total=total)
        bars.update(steps[step], completed=done)

    for model in missing:
        # Without a terminal there is nowhere to draw, and a log should hold whole lines only.
        with bars if bars.console.is_terminal else nullcontext():
            store.fetch(model, report)
        bars.console.print(f"Fetched {model.name}", markup=False, highlight=False)
