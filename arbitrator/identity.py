"""Whether the person at the kiosk is certainly the one whose visit is open.

No face is recognised, so certainty is an unbroken chain of signs: a face that is followed, and
while it is hidden, words, touches or a page held up in its place.
"""

import msgspec

from arbitrator.turn import NEVER_MS


class Identity(msgspec.Struct):
    face_ms: int | None = None  # Since when the face in view has been followed.
    watched_ms: int | None = None  # When vision last vouched for it. None if it never does.
    had_face: bool = False  # In this visit.
    sign_ms: int = NEVER_MS  # The latest link of the chain, while no face is in view.
    unseen_sign_ms: int = NEVER_MS  # The latest that was not the face itself.
    doubted: bool = False  # The chain is broken, for the rest of the visit.
    blind: bool = False  # A fault has kept us from watching, since a face was last reported.

    def begin(self, now_ms: int) -> None:
        self.had_face, self.doubted = self.face_ms is not None, False
        self.sign_ms = self.unseen_sign_ms = now_ms

    def carry_on(self, had_face: bool, known_until_ms: int, gap_ms: int) -> None:
        """After a restart, only a face that was being followed before it is the visitor's."""
        self.had_face, self.blind = had_face, True
        self.sign_ms = self.unseen_sign_ms = known_until_ms - gap_ms

    def is_unwatched(self, at_ms: int, gap_ms: int) -> bool:
        """Whether vision is running so late that the face in view may have changed unreported."""
        if self.face_ms is None or self.watched_ms is None:
            return False
        return at_ms - self.watched_ms > gap_ms

    def lose_face(self, at_ms: int) -> None:
        if self.face_ms is not None:
            self.face_ms, self.sign_ms, self.unseen_sign_ms = None, at_ms, NEVER_MS

    def find_face(self, since_ms: int, gap_ms: int) -> None:
        """A face continues the chain only if it turns up as its owner speaks or touches."""
        self.doubted |= self.face_ms is not None or since_ms - self.unseen_sign_ms > gap_ms
        self.face_ms, self.had_face = since_ms, True

    def add_sign(self, start_ms: int, end_ms: int, gap_ms: int | None) -> None:
        """With no `gap_ms`, or for someone never seen, there is no telling, and no doubt arises."""
        if self.face_ms is not None:
            self.doubted |= gap_ms is not None and self.is_unwatched(start_ms, gap_ms)
            return
        self.doubted |= self.had_face and gap_ms is not None and start_ms - self.sign_ms > gap_ms
        self.sign_ms = self.unseen_sign_ms = max(self.sign_ms, end_ms)
