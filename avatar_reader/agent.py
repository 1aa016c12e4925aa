"""The reader agent: its models, and the job that reads two frames."""

import re
from collections.abc import Sequence

import cv2

from avatar.api import Agent, InputError, Setup, Video
from avatar_reader.core import ReaderCore
from avatar_reader.events import Text
from avatar_reader.ocr import Ocr
from avatar_reader.pictures import decode, read_codes, shows_print

# A page held still gives two frames that would be misread alike, unless their sizes differ.
_SECOND_SCALE = 0.85
_PAGE_LINES = 3
_DISAGREEING = 0.3  # The greatest confidence when the frames show different figures.


class Reader(Agent):
    listens = ("decision", "vision.faces")

    def __init__(self, setup: Setup) -> None:
        threads = setup.options.get("threads", 2)
        if setup.options.keys() - {"threads"} or type(threads) is not int or threads < 1:
            raise InputError(
                f"{setup.folder / 'kiosk.toml'}: [agents.reader] takes only `threads`, from 1."
            )
        self._ocr = Ocr(setup, threads)

    def open(self) -> ReaderCore:
        return ReaderCore(self.read, self.shows_page)

    def shows_page(self, frame: Video) -> bool:
        """The quick test passes some walls and shirts too, so the model has the last word."""
        if not shows_print(frame):
            return False
        return self._ocr.count_lines(decode(frame, cv2.IMREAD_REDUCED_COLOR_2)) >= _PAGE_LINES

    def read(self, frames: Sequence[Video]) -> Text | None:
        """None if there is no page or code in view."""
        first, second = (decode(frame) for frame in frames)
        codes = tuple(dict.fromkeys((*read_codes(first), *read_codes(second))))
        one = self._ocr.read(first)
        if not (codes or one.text or any(map(shows_print, frames))):
            return None
        smaller = cv2.resize(second, None, None, _SECOND_SCALE, _SECOND_SCALE, cv2.INTER_AREA)
        other = self._ocr.read(smaller, _SECOND_SCALE)
        confidence = min(one.confidence, other.confidence)
        if re.findall(r"\d", one.text) != re.findall(r"\d", other.text):
            confidence = min(confidence, _DISAGREEING)
        return Text(
            text=one.text,
            readings=(one.text, other.text) if one.text else (),
            codes=codes,
            confidence=round(1.0 if codes else confidence, 2),  # A code has its own checksum.
            start_ms=frames[0].start_ms,
            end_ms=frames[-1].end_ms,
        )
