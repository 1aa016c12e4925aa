"""Events in a few plain words, for every view of a replay."""

import msgspec

from bus.events import (
    Answer,
    Cue,
    Decision,
    Event,
    Gesture,
    Handoff,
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
    Status,
    Talk,
    Transcript,
    TypedText,
    VoiceActivity,
)


def printable(text: str) -> str:
    """On one line, with nothing that a terminal would obey or an XML reader refuse."""
    return "".join(char if char.isprintable() else " " for char in text)


def describe(event: Event) -> str:
    """Empty for what is only bookkeeping."""
    return printable(_decision(event) if isinstance(event, Decision) else _percept(event))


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
            return f"{event.label}, {event.completeness:.0%} complete: {_outcome(event.reply)}"
        case Answer():
            return f"worked out: {_outcome(event.reply)}"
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


def _outcome(reply: Reply) -> str:
    found = ", ".join(reply.answers) or ("to be worked out" if reply.deferred else "no answer")
    return f"{found} ({reply.level})" if reply.level else found


def _decision(decision: Decision) -> str:
    if decision.action == "look":
        detail = f"at {decision.x:.2f}, {decision.y:.2f}"
    elif decision.action == "show":
        shown = [card.id for card in decision.cards] + [one.id for one in decision.choices]
        detail = ", ".join(shown) or "nothing"
    elif decision.reply and decision.reply.text:
        detail = f'"{decision.reply.text}"'
    else:
        detail = decision.value
    return f"{decision.action} {detail}".strip()
