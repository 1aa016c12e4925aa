"""Checks what a client sends against the protocol and the limits, and passes on what is good."""

import io
from typing import Literal

import msgspec
from PIL import JpegImagePlugin

from avatar import protocol
from avatar.gateway.allowance import Allowance
from avatar.gateway.microphone import Microphone
from avatar.gateway.session import Session
from avatar.kiosk.settings import Limits
from bus.events import Selection, StartOver, Talk, Touch, TypedText, Video

_FRAME_PERIOD_MS = 100  # Vision takes the first frame of each, so the rest are skipped unsent.
_SOUND_BURST_S = 60  # A recorded question may be sent at once; a flood of them may not.
_COMPLAINTS_PER_S = 20
_TOUCHES_PER_S = 4  # More say nothing new, and are skipped.

_decoder = msgspec.json.Decoder(protocol.ClientMessage)
_Code = Literal["bad_message", "too_large", "too_fast"]


class Refusal(Exception):
    def __init__(self, code: _Code, message: str) -> None:
        self.error = protocol.Error(code, message[:300])


def parse(text: str) -> protocol.ClientMessage:
    try:
        message: protocol.ClientMessage = _decoder.decode(text)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise Refusal("bad_message", str(error)) from error
    return message


class Intake:
    def __init__(self, session: Session, limits: Limits, rate: int) -> None:
        self._session = session
        self._limits = limits
        self._microphone = Microphone(rate)
        self._messages = Allowance(limits.messages_per_s, burst=5 * limits.messages_per_s)
        self._requests = Allowance(limits.requests_per_s, burst=5 * limits.requests_per_s)
        self._sound_s = Allowance(per_s=2, burst=_SOUND_BURST_S)
        self._touches = Allowance(_TOUCHES_PER_S, burst=_TOUCHES_PER_S)
        self._frame_period = -1
        self._complaints = Allowance(_COMPLAINTS_PER_S, burst=10 * _COMPLAINTS_PER_S)

    def receive(self, frame: str | bytes) -> None:
        """A message from the WebSocket or the data channel."""
        try:
            if not self._messages.take(self._session.now_ms()):
                raise Refusal("too_fast", f"Over {self._limits.messages_per_s} messages a second.")
            if len(frame) > self._limits.message_bytes:
                raise Refusal("too_large", f"Over {self._limits.message_bytes} bytes in a message.")
            if isinstance(frame, str):
                self._take_message(parse(frame))
            else:
                self._take_binary(frame)
        except Refusal as refusal:
            self.complain(refusal)

    def complain(self, refusal: Refusal) -> None:
        if self._complaints.take(self._session.now_ms()):
            self._session.send(refusal.error)

    def hear(self, pcm: bytes, *, after_gap: bool = False) -> None:
        microphone, now_ms = self._microphone, self._session.now_ms()
        microphone.gap |= after_gap
        if not self._sound_s.take(now_ms, len(pcm) / 2 / microphone.rate):
            microphone.gap = True
            self.complain(Refusal("too_fast", "Sound comes faster than real time at `rate`."))
            return
        for chunk in microphone.hear(pcm, now_ms):
            microphone.gap |= not self._session.publish(chunk)

    def wants_picture(self) -> bool:
        last, self._frame_period = self._frame_period, self._session.now_ms() // _FRAME_PERIOD_MS
        return self._frame_period != last

    def check_size(self, width: int, height: int) -> None:
        if max(width, height) > (limit := self._limits.picture_side_px):
            raise Refusal("too_large", f"A picture of {width}x{height} is over {limit} a side.")

    def _take_message(self, message: protocol.ClientMessage) -> None:
        match message:
            case protocol.Hello():
                pass  # The session is open already, and `ready` has been sent.
            case protocol.Played():
                self._session.perform(message)
            case protocol.Ping():
                self._session.send(protocol.Pong())
            case protocol.Inspect(on=True) if not self._session.may_inspect:
                raise Refusal("bad_message", "`inspect` is off. Set [page] inspect in kiosk.toml.")
            case protocol.Inspect():
                self._session.inspecting = message.on
            case protocol.Text(text) if len(text) > self._limits.text_chars:
                raise Refusal("too_large", f"`text` is over {self._limits.text_chars} characters.")
            case protocol.Text(text) if not text.strip():
                raise Refusal("bad_message", "`text` is empty.")
            case protocol.Text(text):
                self._request(TypedText(text=text.strip()))
            case protocol.Select():
                self._request(Selection(choice=message.id))
            case protocol.Talk():
                self._request(Talk(down=message.down))
            case protocol.StartOver():
                self._request(StartOver())
            case protocol.Touch() if self._touches.take(self._session.now_ms()):
                self._session.publish(Touch())

    def _request(self, event: TypedText | Selection | Talk | StartOver) -> None:
        if not self._requests.take(self._session.now_ms()):
            raise Refusal("too_fast", f"Over {self._limits.requests_per_s} requests a second.")
        self._session.publish(event)

    def _take_binary(self, frame: bytes) -> None:
        kind, body = frame[0] if frame else None, frame[1:]
        if kind == protocol.MICROPHONE:
            self.hear(body)
        elif kind == protocol.CAMERA:
            width, height = _jpeg_size(body)
            self.check_size(width, height)
            if self.wants_picture():
                self._session.publish(Video(jpeg=body, width=width, height=height))
        else:
            raise Refusal("bad_message", "A binary frame starts with 0x01 or 0x02.")


def _jpeg_size(jpeg: bytes) -> tuple[int, int]:
    """Reads the header alone."""
    try:
        return JpegImagePlugin.JpegImageFile(io.BytesIO(jpeg)).size
    except (SyntaxError, OSError, ValueError) as error:
        raise Refusal("bad_message", "The camera frame is not a JPEG.") from error
