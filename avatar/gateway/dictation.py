"""Turns the text that a client streams, in pieces of any size, into clauses to be said."""

import re

from bus.core import Cancel, Input, Output, Tick, Timer
from bus.events import ClientCommand, Decision
from languages.prose import whole_clauses

_TIMER = "dictation"
_STALL_MS = 600  # Words that wait this long for the end of their clause are said without it.
_ENDS_SENTENCE = re.compile(r"(?:[^\W\d]{3}\.|[!?])$")


class TooLong(Exception):
    pass


class Dictation:
    def __init__(self, most_chars: int) -> None:
        self._most_chars = most_chars
        self._stream = 0
        self._begin()

    def add(self, text: str, more: bool, now_ms: int) -> list[Output]:
        """Raises `TooLong`, and then takes nothing of `text`."""
        if self._chars + len(text) > self._most_chars:
            raise TooLong
        self._chars += len(text)
        self._unsaid += text
        # A piece that ends a sentence need not wait for the space that the next will bring.
        is_whole = not more or _ENDS_SENTENCE.search(self._unsaid)
        _, rest = ([], "") if is_whole else whole_clauses(self._unsaid)
        outputs = self._say(len(self._unsaid) - len(rest), more)
        return [*outputs, Timer(_TIMER, now_ms + _STALL_MS) if rest else Cancel(_TIMER)]

    def handle(self, item: Input, now_ms: int) -> list[Output]:
        match item:
            case Tick():
                return self._say(self._unsaid.rfind(" ") + 1 or len(self._unsaid), more=True)
            case ClientCommand(command="stop") | Decision(action="relay" | "end_visit"):
                self._begin()  # The client may never close a text that was interrupted.
        return []

    def _begin(self) -> None:
        self._stream += 1
        self._unsaid, self._chars, self._is_first = "", 0, True

    def _say(self, chars: int, more: bool) -> list[Output]:
        text, self._unsaid = " ".join(self._unsaid[:chars].split()), self._unsaid[chars:]
        commands: list[Output] = []
        if text or not (more or self._is_first):
            commands.append(
                ClientCommand(
                    command="say", text=text, more=more, stream=self._stream, first=self._is_first
                )
            )
            self._is_first = False
        if not more:
            self._begin()
        return commands
