"""What is shown, and the question that is open."""

from typing import Literal

import msgspec

from bus.events import Card, Option, Reply

_MOST_CARDS_TO_POINT_AT = 3  # A point is left, right or ahead.


class Screen(msgspec.Struct, frozen=True):
    cards: tuple[Card, ...] = ()
    options: tuple[Option, ...] = ()
    question: Literal["yes_no", "choice"] | None = None
    since_ms: int = 0
    until_ms: int | None = None  # Of a hint, which goes by itself.

    @property
    def choices(self) -> tuple[Option, ...]:
        return self.options if self.question else ()

    def with_part(self, part: Reply, now_ms: int) -> "Screen":
        """With whatever a reply, or a part of one, brings."""
        if part.options:
            return Screen(part.cards or self.cards, part.options, part.question, now_ms)
        if part.cards:
            return Screen(part.cards, self.options, self.question, self.since_ms)
        return self

    def after_choice(self, reply: Reply, now_ms: int) -> "Screen":
        """The cards stay, for "and that one?", unless the chosen reply brings something else."""
        if reply.cards or reply.options:
            return Screen().with_part(reply, now_ms)
        ids = [card.id for card in self.cards]
        return Screen(self.cards, tuple(o for o in self.options if o.id in ids), None, now_ms)

    def asking(self) -> "Screen":
        return Screen(self.cards, self.options, self.question or "choice", self.since_ms)

    def option(self, key: object) -> Option | None:
        """By its id, or by its number. Cards with no numbers count from the left."""
        if not isinstance(key, int):
            return next((option for option in self.options if option.id == key), None)
        if any(option.number for option in self.options):
            return next((option for option in self.options if option.number == key), None)
        return self.option(self.cards[key - 1].id) if 1 <= key <= len(self.cards) else None

    def option_towards(self, direction: object) -> Option | None:
        """That of the card pointed at, if the direction leaves no doubt."""
        count = len(self.cards)
        if not 1 <= count <= _MOST_CARDS_TO_POINT_AT:
            return None
        if direction in ("left", "right"):
            return self.option(self.cards[0 if direction == "left" else -1].id)
        return self.option(self.cards[count // 2].id) if count % 2 else None
