"""Finds and downloads one file of Hugging Face, or of the mirror that `HF_ENDPOINT` names.

Import it only to download: its client is slow to load.
"""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import Any

import httpx2
from huggingface_hub import get_hf_file_metadata, hf_hub_url
from huggingface_hub.errors import HfHubHTTPError, OfflineModeIsEnabled
from huggingface_hub.file_download import http_get


class Unreachable(Exception):
    pass


class Refused(Exception):
    def __init__(self, status: int) -> None:
        super().__init__(f"the hub answered {status}")
        self.is_passing = status == HTTPStatus.TOO_MANY_REQUESTS or status >= 500


@dataclass(frozen=True)
class Found:
    url: str
    revision: str
    size: int | None
    digest: str  # The hub's own hash of the file, if it gives one.


def find(repo: str, path: str, revision: str, timeout_s: float) -> Found:
    endpoint = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
    url = hf_hub_url(repo, path, revision=revision, endpoint=endpoint)
    with _causes():
        # The models are public, so no token that is saved on this machine goes out.
        facts = get_hf_file_metadata(url, token=False, timeout=timeout_s, endpoint=endpoint)
    tag = facts.etag or ""
    digest = tag if re.fullmatch("[0-9a-f]{40}|[0-9a-f]{64}", tag) else ""
    return Found(url, revision, facts.size, digest)


def download(found: Found, part: Path, report: Callable[[int, int | None], None]) -> None:
    """Goes on from what `part` holds. `hf_hub_download` would start again in each new process."""

    def bar(*, initial: int, total: int | None, **_: object) -> Any:
        return nullcontext(_Progress(initial, total, report))

    with part.open("ab") as file, _causes():
        if file.tell() > (found.size or 0):
            file.seek(0)
            file.truncate()
        bars: Any = bar
        http_get(
            found.url, file, resume_size=file.tell(), expected_size=found.size, tqdm_class=bars
        )


@dataclass
class _Progress:
    done: int
    total: int | None
    report: Callable[[int, int | None], None]

    def update(self, more: int) -> None:
        self.done += more
        self.report(self.done, self.total)


@contextmanager
def _causes() -> Iterator[None]:
    try:
        yield
    except HfHubHTTPError as error:
        raise Refused(error.response.status_code) from error
    except OfflineModeIsEnabled as error:
        raise Unreachable("HF_HUB_OFFLINE is set, which forbids it") from error
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        cause = str(error) or type(error).__name__
        raise Unreachable(f"the hub could not be reached: {cause}") from error
    except OSError as error:
        if error.errno:  # The disk's fault. The client's own check of the size has no number.
            raise
        raise Unreachable("what came is not of the size that the hub gave") from error
