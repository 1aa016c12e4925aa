"""What can keep a rule that matches from being carried out."""

from collections.abc import Mapping

from arbitrator import operands
from arbitrator.evaluator import Match
from arbitrator.memory import Memory

_WORDED = ("hand_over", "say", "ask", "add", "show", "hint", "express", "gesture")


def obstacle(match: Match, memory: Memory, phrases: Mapping[str, str]) -> str | None:
    """Why the action cannot be carried out, in which case the next rule gets its chance."""
    rule, cue = match.rule, match.cues[0]
    utterance = memory.utterance
    match rule.action:
        case "wait" if memory.now_ms >= cue.end_ms + (rule.for_ms or 0):
            return f"its {rule.for_ms} ms have passed"
        case "answer" if not operands.has_content(operands.proposed(match)):
            return "no reply was proposed"
        case "confirm" if not operands.question_back(match):
            return "no question back was proposed"
        case action if action in _WORDED and not operands.text(match, phrases):
            return f"{rule.phrase or rule.from_field} is empty"
        case "hint" if memory.screen.options:
            return "the screen is in use"
        case "hint" if memory.state != "idle":
            return f"needs state to be idle, but it was {memory.state}"
        case "choose" | "choose_card" if cue.end_ms < memory.screen.since_ms:
            return "it came before the options did"
        case "choose" | "choose_card" if not operands.has_content(
            operands.chosen_reply(match, memory.screen)
        ):
            return "it selects no option"
        case "ask" if not memory.screen.options:
            return "there are no options to ask about"
        case "add" if not (utterance and utterance.stage == "streaming"):
            return "no utterance is unfinished"
        case "dictate" if not cue.get("first") and not (
            utterance and (utterance.stage, utterance.stream) == ("streaming", cue.get("stream"))
        ):
            return "its beginning is not being said"
        case "pause" if not (utterance and utterance.said and not utterance.paused):
            return "nothing is being spoken"
        case "resume" if not (utterance and utterance.paused):
            return "nothing is paused"
        case "stop" if not utterance:
            return "there is nothing to stop"
        case "remind" if not (memory.pending or memory.screen.options):
            return "nothing is open"
        case "begin_visit" if memory.visit.open:
            return "a visit is open"
        case "end_visit" if not memory.visit.open:
            return "no visit is open"
    return None
