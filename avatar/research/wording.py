"""Events in a few plain words, for every view of a replay."""

import msgspec

from bus.events import (
    Answer,
    ClientCommand,
    Cue,
    Decision,
    Event,
    Gesture,
    Handoff,
    LanguageChoice,
    Lips,
    Noise,
    OperatorCommand,
    Playback,
    Presence,
    Proposal,
    Release,
    Reply,
    Selection,
    SessionEnd,
    StartOver,
    Status,
    Talk,
    Transcript,
    TypedText,
    VoiceActivity,
)

SIMULATED = "simulated"  # The source of reports that stand in for those of another avatar.
_SOURCES = {"documents": "the documents", "llm": "the language model", "table": "a table"}


def printable(text: str) -> str:
    """On one line, with nothing that a terminal would obey or an XML reader refuse."""
    return "".join(char if char.isprintable() else " " for char in text)


def describe(event: Event) -> str:
    """Empty for what is only bookkeeping."""
    words = _decision(event) if isinstance(event, Decision) else _percept(event)
    return printable(f"{words} (simulated)" if event.source == SIMULATED else words)


def who_spoke(event: Event) -> str:
    """Empty unless it is a decision that ends a turn which the camera watched."""
    speaker = event.turn.speaker if isinstance(event, Decision) and event.turn else None
    if speaker is None:
        return ""
    who = f"face {speaker.face}" if speaker.face else "no known face; in view"
    facts = [f"lips {speaker.lips}"]
    if speaker.distance_m:  # Otherwise there was no face to measure.
        facts += [f"gaze {speaker.gaze:.0%}", f"{speaker.distance_m:.1f} m away"]
    return f"{who}: {', '.join(facts)}; {speaker.addressed:.0%} likely meant for the kiosk"


def _percept(event: Event) -> str:
    match event:
        case VoiceActivity():
            return "a voice begins" if event.speaking else "the voice pauses"
        case Transcript():
            return f'heard "{event.text}"{"" if event.final else " so far"}'
        case Noise():
            return "a sound with no words"
        case Presence():
            return f"{event.people} in view{', engaged' if event.engaged else ''}"
        case Lips():
            return ", ".join(f"face {face.id}: lips {face.lips}" for face in event.faces)
        case Gesture():
            return f"{event.gesture} {event.direction or event.count or ''}".strip()
        case Release():
            return f"{event.gesture} ends"
        case Proposal():
            doubt = "" if event.sure else f", only {event.certainty:.0%} certain"
            return (
                f"{event.label}, {event.completeness:.0%} complete: {_origin(event.reply)}{doubt}"
            )
        case Answer() if event.reply.text:
            origin = f": {_origin(event.reply)}" if event.reply.level or event.reply.answers else ""
            return f'worked out "{event.reply.text}"{origin}'
        case Answer():
            return "the answer ends" if event.last else "a part of the answer, with no words"
        case Handoff():
            return "handed over to staff"
        case TypedText():
            return f'typed "{event.text}"'
        case Selection():
            return f"touched {event.choice}"
        case Talk():
            return f"talk button {'down' if event.down else 'up'}"
        case OperatorCommand():
            return f"operator: {event.command} {event.text}".strip()
        case ClientCommand():
            return f"client: {event.command} {event.text}".strip()
        case LanguageChoice():
            return f"asked for the language {event.language}"
        case StartOver():
            return "asked to start over"
        case Playback(status="started"):
            return "speech started"
        case Playback():
            return f"speech {event.status} after {event.played_ms / 1000:.1f} s"
        case Status():
            down = f"; down: {', '.join(event.down)}" if event.down else ""
            return f"camera {'on' if event.camera else 'off'}{down}"
        case SessionEnd():
            return "the client left"
        case Cue():
            return f"{event.name} {msgspec.json.encode(event.fields).decode()}"
    return ""


def _origin(reply: Reply) -> str:
    """Only rows, tables and skills have names, so a reply that names none may still answer."""
    names, source = ", ".join(reply.answers), _SOURCES.get(reply.level or "")
    if reply.deferred:
        helpers = " and ".join(filter(None, (names, source)))
        return f"to be worked out from {helpers}" if helpers else "to be worked out"
    if reply.asks:
        return f"a question back about {', '.join(reply.asks)}"
    if reply.level == "handoff":
        return f"no answer from {names} (handoff)" if names else "no answer (handoff)"
    if not reply.text:
        return "nothing to say"
    if source:
        return f"from {source} ({names})" if names else f"from {source}"
    found = names or "a set phrase"
    return f"{found} ({reply.level})" if reply.level else found


def _decision(decision: Decision) -> str:
    if decision.action == "look":
        detail = f"at {decision.x:.2f}, {decision.y:.2f}"
    elif decision.action == "show":
        shown = [card.id for card in decision.cards] + [one.id for one in decision.choices]
        detail = ", ".join(shown) or "nothing"
    elif decision.action == "think" and decision.reply:
        detail = f"({_origin(decision.reply)})"
    elif decision.action == "set_language":
        detail = decision.language or "to the default"
    elif decision.reply and decision.reply.text:
        detail = f'"{decision.reply.text}"'
    else:
        detail = decision.value
    return f"{decision.action} {detail}".strip()
