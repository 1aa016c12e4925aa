"""Which words of a visit belong to a dialogue with private fields, and so are not shown or kept."""

from bus.events import Decision

MARK = "(private)"


class Privacy:
    def __init__(self) -> None:
        self.visit: int | None = None  # The latest in which anything was private.
        self._is_on = False
        self._utterance = 0  # The latest private one. Its later parts are private too.

    def hides(self, decision: Decision, visit: int) -> bool:
        """Must be given every decision, in order."""
        reply = decision.reply if decision.action in ("think", "say", "say_more") else None
        if decision.action == "end_visit":
            was_on, self._is_on, self._utterance = self._is_on, False, 0
            return was_on
        if reply is None:
            return self._is_on
        if self._is_on:
            self._is_on = reply.pending != ""
        elif decision.utterance == self._utterance != 0:
            self._is_on = bool(reply.pending)
        elif reply.private:
            self._is_on = True
        else:
            return False
        self.visit, self._utterance = visit, decision.utterance
        return True
