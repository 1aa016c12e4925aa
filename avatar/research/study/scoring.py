"""Says which of our events each of a researcher's labels stands for, and scores them."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import get_args

from avatar.errors import InputError
from avatar.kiosk.folder import nearest_hint
from avatar.research.annotations import Annotation, Annotator
from avatar.research.replay import Replay
from avatar.research.study.agreement import Score, agree
from avatar.research.study.labels import UNALIGNED, Label
from avatar.research.study.measures import SPEECH_TIER, VOICE_TIER, duration_ms
from avatar.research.study.spans import Span, spans_of
from avatar.research.wording import printable
from bus.events import GestureName, State

_GESTURE_TIER = "vision: gestures"
_GESTURES = get_args(GestureName)
_STATE_TIER = "arbitrator: state"
_OVERRUN_MS = 1000  # A label may pass the end by this much, as players round a file's length.
_NAMED = 10

Kinds = dict[str, list[Span]]


def score_replay(
    replay: Replay,
    labels: list[Label],
    meanings: Mapping[str, str],
    tolerance_ms: int,
    bridge_ms: int = 0,
) -> tuple[list[Score], list[str]]:
    """The scores, and notes on what was left out. `meanings` maps their names to our kinds."""
    annotator = Annotator(replay.start_ms)
    for event in replay.events():
        annotator.follow(event)
    total = duration_ms(replay, annotator)
    kinds = _our_kinds(annotator.tiers(), has_avatar=replay.decisions is not None)
    meanings = _checked(meanings, labels, kinds)
    theirs: dict[str, dict[Span, str]] = defaultdict(dict)  # A label given twice counts once.
    unknown: Counter[str] = Counter()
    for label in labels:
        kind, name = _meaning(label, meanings, kinds)
        if kind not in kinds:
            unknown[": ".join(filter(None, (label.tier, label.text)))] += 1
            continue
        _check_times(label, total)
        theirs[kind][Span(label.start_ms, label.end_ms)] = name
    if not theirs:
        raise InputError(
            f"None of the labels names an event of ours: {_listed(unknown)}. Say what they mean, "
            f"as in --map 'talking=speech'. Ours are: {', '.join(kinds)}."
        )
    scores = []
    for kind, spans in sorted(theirs.items()):
        names = printable(", ".join(sorted(set(spans.values()))))
        ours = _joined(kinds[kind], bridge_ms) if bridge_ms else kinds[kind]
        pair = _within(sorted(spans), total), _within(ours, total)
        scores.append(agree(kind, names, *pair, total, tolerance_ms))
    return scores, list(_notes(unknown, kinds, set(theirs)))


def _our_kinds(tiers: dict[str, list[Annotation]], *, has_avatar: bool) -> Kinds:
    voices = tiers.get(VOICE_TIER, [])
    lips = [each for name in tiers if name.endswith(" lips") for each in tiers[name]]
    presence = tiers.get("vision: presence", [])
    kinds: Kinds = {
        "speech": spans_of(voices),
        "lips": spans_of(lips),
        # Someone else who comes into view does not end the first person's stay.
        "present": _joined(spans_of(a for a in presence if not a.text.startswith("0 "))),
        "engaged": _joined(spans_of(a for a in presence if a.text.endswith("engaged"))),
    }
    for name in _GESTURES:
        made = tiers.get(_GESTURE_TIER, [])
        kinds[name] = spans_of(each for each in made if each.text.split()[0] == name)
    for name in sorted({each.speaker for each in voices} - {""}):
        kinds[_plain(name)] = spans_of(each for each in voices if each.speaker == name)
    if has_avatar:
        kinds["avatar"] = spans_of(tiers.get(SPEECH_TIER, []))
        for name in get_args(State):
            states = tiers.get(_STATE_TIER, [])
            kinds[f"state_{name}"] = spans_of(each for each in states if each.text == name)
    whole = tiers.keys() - {_GESTURE_TIER, _STATE_TIER}
    return kinds | {_plain(name): spans_of(tiers[name]) for name in sorted(whole)}


def _meaning(label: Label, meanings: Mapping[str, str], kinds: Kinds) -> tuple[str, str]:
    """Our kind, and the name of theirs that chose it."""
    tier, text = _plain(label.tier), _plain(label.text)
    for name in (f"{label.tier}/{label.text}", label.text, label.tier):
        if _plain(name) in meanings:
            return meanings[_plain(name)], name
    if tier in kinds:
        return tier, label.tier
    if tier == _plain(_STATE_TIER):
        return f"state_{text}", label.text
    # We add a point's direction, and a count's number.
    return re.sub(r"^(point|count)_(left|right|up|down|forward|\d)$", r"\1", text), label.text


def _checked(meanings: Mapping[str, str], labels: list[Label], kinds: Kinds) -> dict[str, str]:
    names = {_plain(name) for a in labels for name in (a.tier, a.text, f"{a.tier}/{a.text}")}
    for theirs, ours in meanings.items():
        if _plain(ours) not in kinds:
            raise InputError(f'--map: we have no "{ours}". {nearest_hint(ours, kinds)}')
        if _plain(theirs) not in names:
            hint = nearest_hint(theirs, sorted(filter(None, names)))
            raise InputError(f'--map: no label or tier is named "{theirs}". {hint}')
    return {_plain(theirs): _plain(ours) for theirs, ours in meanings.items()}


def _check_times(label: Label, total: int) -> None:
    if label.start_ms == UNALIGNED:
        raise InputError(f"{label.place}: an annotation has no times. Align it in ELAN.")
    if label.end_ms > total + _OVERRUN_MS:
        raise InputError(
            f"{label.place}: the label ends at {label.end_ms / 1000:g} s, and the file at "
            f"{total / 1000:g} s. If the times are milliseconds, name the columns start_ms and "
            "end_ms. If not, check that the labels are this file's."
        )


def _notes(unknown: Counter[str], kinds: Kinds, scored: set[str]) -> Iterator[str]:
    if unknown:
        yield f"Not scored, as we have no such event (see --map): {_listed(unknown)}."
    unlabelled = Counter({name: len(kinds[name]) for name in _GESTURES if name not in scored})
    if scored & set(_GESTURES) and unlabelled.total():
        yield f"Not scored, as no label names them: our {_listed(+unlabelled)}."


def _listed(counts: Counter[str]) -> str:
    names = [f'"{printable(name[:60])}" ({count})' for name, count in sorted(counts.items())]
    more = f" and {len(names) - _NAMED} more" if len(names) > _NAMED else ""
    return ", ".join(names[:_NAMED]) + more


def _within(spans: Sequence[Span], total: int) -> list[Span]:
    return [Span(start_ms, min(end_ms, total)) for start_ms, end_ms in spans if start_ms <= total]


def _joined(spans: list[Span], gap_ms: int = 0) -> list[Span]:
    joined: list[Span] = []
    for span in sorted(spans):
        if joined and span.start_ms - joined[-1].end_ms <= gap_ms:
            before = joined.pop()
            span = Span(before.start_ms, max(before.end_ms, span.end_ms))
        joined.append(span)
    return joined


def _plain(name: str) -> str:
    return re.sub(r"[\s_:-]+", "_", unicodedata.normalize("NFKC", name).casefold()).strip("_.,;")
