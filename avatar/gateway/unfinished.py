"""Follows what is on offer to the visitor, for an arbitrator that takes over from a dead one."""

from msgspec.structs import replace

from bus.events import Decision, Reply

NOTHING = Reply()
_HINT = "hint"  # The card that goes by itself, which a successor would leave standing.


def after(decision: Decision, before: Reply) -> Reply:
    """The cards, options, question and pending call that are open once it is carried out."""
    match decision.action, decision.reply:
        case "end_visit", _:
            return NOTHING
        case "say" | "say_more" | "think", Reply() as reply:
            if reply.pending is not None and decision.action != "think":
                before = replace(before, pending=reply.pending or None)
            if reply.options:
                return replace(before, options=reply.options, question=reply.question)
        case "show", _:
            cards = tuple(card for card in decision.cards if card.id != _HINT)
            if decision.choices:
                question = before.question or "choice"
                return replace(before, cards=cards, options=decision.choices, question=question)
            ids = {card.id for card in cards}
            options = tuple(option for option in before.options if option.id in ids)
            return replace(before, cards=cards, options=options, question=None)
    return before
