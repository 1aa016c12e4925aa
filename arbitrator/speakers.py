"""Who spoke, and whether it was to the kiosk: lips and gaze, joined to a voice by time."""

import math
from typing import NamedTuple

import msgspec

from arbitrator.turn import NEVER_MS
from bus.events import Lips, LipState, Speaker, Talker

_SLACK_MS = 300  # Sound and picture may be this far out of step, and lips move before the sound.
_FRESH_MS = 700  # For so long after a report, the lips are taken to go on as they were.
_MEMORY_MS = 30_000
_MOST_SPANS = 48
_GAZE_STEP = 0.25
# Lips that move for either of these speak, even if other voices make the turn much longer.
_MOVING_SHARE, _MOVING_MS = 0.3, 900
_WATCHED_SHARE = 0.75  # Of a turn, for which lips must have been seen well to count as resting.
_FACING, _HALF_TURNED = 0.6, 0.4  # About 30 and 40 degrees away.
_IGNORED_TWICE, _INSISTS_MS = 2, 60_000

# The log odds that words are meant for the kiosk: without any evidence, and then what each adds.
_USUALLY = 1.5
_LIPS: dict[LipState, float] = {"moving": 1.5, "resting": -6.0, "unknown": 0.0}
_TURNED_AWAY = -4.5
_PER_METRE, _NEAR_M = -0.5, 1.5
_PER_DB, _QUIET_DB = -0.15, 8.0  # Below the level of the visitor's earlier words.
_KNOWN_REQUEST, _CLEAR_CERTAINTY = 2.5, 0.9
_ANSWERS_QUESTION = 6.0


class Seen(NamedTuple):
    """The face that is likeliest to have spoken a turn."""

    face: Talker
    lips: LipState
    gaze: float
    is_facing: bool


class _Span(msgspec.Struct, array_like=True):
    start_ms: int
    end_ms: int
    face: Talker


class _Watch(msgspec.Struct):
    """One face during one turn."""

    face: Talker
    moving_ms: int = 0
    resting_ms: int = 0
    seen_ms: int = 0
    gaze_ms: float = 0.0  # Weighted by attention,
    speaking_gaze_ms: float = 0.0  # and that of it in which the lips moved.

    @property
    def gaze(self) -> float:
        if self.moving_ms:
            return self.speaking_gaze_ms / self.moving_ms
        return self.gaze_ms / self.seen_ms


class Speakers(msgspec.Struct, omit_defaults=True):
    spans: list[_Span] = []
    reported_ms: int = NEVER_MS
    moved_ms: int = NEVER_MS  # When any lips were last other than at rest.
    level_db: float | None = None  # Of the visitor's own words.
    focus: int = 0  # The face that last asked something.
    ignored: int = 0  # Turns that were let pass, since the last that was not.
    insists_until_ms: int = NEVER_MS

    def see(self, lips: Lips) -> None:
        if lips.end_ms < self.reported_ms:
            return
        is_gap = lips.start_ms - self.reported_ms > _FRESH_MS
        if is_gap or not lips.faces or any(face.lips != "resting" for face in lips.faces):
            self.moved_ms = lips.start_ms if is_gap and lips.faces else lips.end_ms
        for face in lips.faces:
            last = next((span for span in reversed(self.spans) if span.face.id == face.id), None)
            if last and last.end_ms >= lips.start_ms and _alike(last.face, face):
                last.end_ms = lips.end_ms
            else:
                self.spans.append(_Span(lips.start_ms, lips.end_ms, face))
        self.reported_ms = lips.end_ms
        kept = [span for span in self.spans if span.end_ms >= lips.end_ms - _MEMORY_MS]
        self.spans = kept[-_MOST_SPANS:]

    def rested_ms(self, now_ms: int) -> int:
        """For how long every face's lips have been at rest. 0 if that is not known."""
        is_fresh = now_ms - self.reported_ms <= _FRESH_MS
        return self.reported_ms - self.moved_ms if is_fresh else 0

    def touch(self, now_ms: int, *, is_talk_button: bool) -> None:
        """Someone who was ignored, and then touches the screen, has lips that we misjudge."""
        if is_talk_button or self.ignored >= _IGNORED_TWICE:
            self.insists_until_ms = now_ms + _INSISTS_MS

    def forget_visit(self) -> None:
        self.level_db, self.focus, self.ignored, self.insists_until_ms = None, 0, 0, NEVER_MS

    def who(self, start_ms: int, end_ms: int) -> Seen | None:
        watches = self._watches(start_ms - _SLACK_MS, end_ms + _SLACK_MS)
        if not watches:
            return None
        length_ms = max(end_ms - start_ms, 1)
        most = max(watches, key=lambda each: (each.moving_ms, each.face.engaged, -each.face.id))
        if most.moving_ms >= min(_MOVING_SHARE * length_ms, _MOVING_MS):
            return self._seen(most, "moving", start_ms)
        nearest = max(watches, key=lambda each: (each.face.engaged, -each.face.distance_m))
        # A face that passed through is no reason for doubt, but an unreadable one that stayed is.
        is_resting = nearest.resting_ms >= _WATCHED_SHARE * length_ms and all(
            each.seen_ms - each.resting_ms <= (1 - _WATCHED_SHARE) * length_ms for each in watches
        )
        return self._seen(nearest, "resting" if is_resting else "unknown", start_ms)

    def speaker(
        self,
        who: Seen,
        *,
        level_db: float | None,
        certainty: float,
        answers_question: bool,
    ) -> Speaker:
        """`certainty` is that the words are a request which the kiosk can answer."""
        face, lips, gaze, is_facing = who
        log_odds = _USUALLY + _LIPS[lips]
        if lips == "moving":
            log_odds += _TURNED_AWAY * (not is_facing)
            log_odds += _PER_METRE * max(face.distance_m - _NEAR_M, 0)
        if level_db is not None and self.level_db is not None:
            log_odds += _PER_DB * min(max(self.level_db - level_db - _QUIET_DB, 0), _QUIET_DB)
        log_odds += _KNOWN_REQUEST * (
            certainty >= _CLEAR_CERTAINTY or (certainty > 0 and gaze >= _HALF_TURNED)
        )
        log_odds += _ANSWERS_QUESTION * answers_question
        return Speaker(
            face=face.id if lips == "moving" else 0,
            lips=lips,
            gaze=round(gaze, 2),
            distance_m=face.distance_m,
            addressed=round(1 / (1 + math.exp(-log_odds)), 2),
        )

    def _seen(self, watch: _Watch, lips: LipState, start_ms: int) -> Seen:
        """Cameras sit at all angles to the screen, so a turn from one's usual gaze counts too."""
        before = self._watches(start_ms - _MEMORY_MS, start_ms - _SLACK_MS)
        usual = next((e.gaze_ms / e.seen_ms for e in before if e.face.id == watch.face.id), 0)
        is_facing = watch.gaze >= max(_FACING, usual - _GAZE_STEP)
        return Seen(watch.face, lips, watch.gaze, is_facing)

    def _watches(self, from_ms: int, until_ms: int) -> list[_Watch]:
        watches: dict[int, _Watch] = {}
        for span in self.spans:
            # The turn does not wait for the report that is still on its way.
            end_ms = span.end_ms + _SLACK_MS * (span.end_ms == self.reported_ms)
            if (ms := min(end_ms, until_ms) - max(span.start_ms, from_ms)) > 0:
                face, watch = span.face, watches.setdefault(span.face.id, _Watch(span.face))
                watch.face = face
                watch.seen_ms += ms
                watch.gaze_ms += ms * face.attention
                watch.resting_ms += ms * (face.lips == "resting")
                watch.moving_ms += ms * (face.lips == "moving")
                watch.speaking_gaze_ms += ms * face.attention * (face.lips == "moving")
        return list(watches.values())


def _alike(one: Talker, other: Talker) -> bool:
    is_same_gaze = abs(one.attention - other.attention) < _GAZE_STEP
    return is_same_gaze and (one.lips, one.engaged) == (other.lips, other.engaged)
