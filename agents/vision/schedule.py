"""When the models run. Faces and hands each have a schedule, by the frames' own times.

People's faces are fitted in every frame, for their lips. One hand leads, and is fitted in every
frame while it moves. The other hand and scenery are fitted, and new ones searched for, in a survey.
A picture that stays the same is rarely searched.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from agents.vision.frames import differ
from models.vision.region import Picture, Region

_FOLLOWING_MS = 480  # Between surveys while something is in view. Just under five frames.
_UNCHANGED_MS = 2000  # Between searches of a picture that stays the same.
_MOVED = 0.02  # The share of its region by which a lead must shift to be moving.
_SETTLE_MS = 400  # Longer than the turn of a wave or a nod.
_AT_REST_MS = 150  # Between fits of a lead that has settled: every other frame.


@dataclass(frozen=True)
class Search:
    at_ms: int = -_UNCHANGED_MS
    thumbnail: Picture | None = None  # Of the picture when it last changed.
    number: int = 0
    repeats: int = 0  # How many searches that picture has had.

    def next(
        self, at_ms: int, thumbnail: Picture, repeats: int, ignoring: Sequence[Region]
    ) -> "Search | None":
        """None if this picture has been searched often enough, and not long ago."""
        if self.thumbnail is None or differ(self.thumbnail, thumbnail, ignoring):
            return Search(at_ms, thumbnail, self.number + 1, repeats=1)
        if self.repeats < repeats or at_ms - self.at_ms >= _UNCHANGED_MS:
            return Search(at_ms, self.thumbnail, self.number + 1, self.repeats + 1)
        return None


@dataclass(frozen=True)
class Schedule:
    seeking_ms: int  # Between surveys while nothing is in view.
    regions: tuple[Region, ...] = ()  # Where to look. The lead is first.
    search: Search = Search()
    surveyed_ms: int = -_UNCHANGED_MS
    fitted_ms: int = 0
    moved_ms: int = 0

    def survey_is_due(self, at_ms: int) -> bool:
        return at_ms - self.surveyed_ms >= (_FOLLOWING_MS if self.regions else self.seeking_ms)

    def lead_is_due(self, at_ms: int) -> bool:
        moving = at_ms - self.moved_ms <= _SETTLE_MS
        return bool(self.regions) and (moving or at_ms - self.fitted_ms >= _AT_REST_MS)

    def after_leads(self, at_ms: int, found: Sequence[Region], leads: int = 1) -> Self:
        """`found` is what became of the first `leads` regions."""
        return self._after(at_ms, (*found, *self.regions[leads:]))

    def after_survey(self, at_ms: int, regions: Sequence[Region], search: Search | None) -> Self:
        return replace(self, surveyed_ms=at_ms, search=search or self.search)._after(at_ms, regions)

    def _after(self, at_ms: int, regions: Sequence[Region]) -> Self:
        at_rest = regions and self.regions and self.regions[0].shift_to(regions[0]) < _MOVED
        lost = len(regions) < len(self.regions)  # It may still be there, in the same picture.
        return replace(
            self,
            regions=tuple(regions),
            search=replace(self.search, thumbnail=None) if lost else self.search,
            fitted_ms=at_ms,
            moved_ms=self.moved_ms if at_rest else at_ms,
        )
