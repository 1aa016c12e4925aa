"""Checks what a client sends against the protocol and the limits, and passes on what is good."""

import io
import re
from typing import Literal

import msgspec
from PIL import JpegImagePlugin

from avatar.gateway import protocol
from avatar.gateway.allowance import Allowance
from avatar.gateway.dictation import TooLong
from avatar.gateway.microphone import Microphone
from avatar.gateway.session import Session
from avatar.kiosk.settings import Limits
from bus.events import (
    ClientCommand,
    Event,
    Introduction,
    LanguageChoice,
    Selection,
    StartOver,
    Talk,
    ToolResult,
    Touch,
    TypedText,
    Video,
)
from languages.packs import language_code

_FRAME_PERIOD_MS = 100  # Vision takes the first frame of each, so the rest are skipped unsent.
_SOUND_BURST_S = 60  # A recorded question may be sent at once; a flood of them may not.
_COMPLAINTS_PER_S = 20
_TOUCHES_PER_S = 4  # More say nothing new, and are skipped.

_TOOL_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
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


class ClientInput:
    def __init__(self, session: Session, limits: Limits, rate: int) -> None:
        self._session = session
        self._limits = limits
        self._microphone = Microphone(rate)
        self._messages = Allowance(limits.messages_per_s, burst=5 * limits.messages_per_s)
        self._requests = Allowance(limits.requests_per_s, burst=5 * limits.requests_per_s)
        self._sound_s = Allowance(per_s=2, burst=_SOUND_BURST_S)
        self._touches = Allowance(_TOUCHES_PER_S, burst=_TOUCHES_PER_S)
        self._frame_period = -1
        self._greeted_in = ""
        self._is_introduced = self._is_streaming = False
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

    def greet(self, hello: protocol.Hello) -> None:
        """Takes the `hello` that came before there was a session."""
        try:
            self._introduce(hello)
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
        for chunk in microphone.hear(pcm, now_ms, self._session.crowd):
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
                self._introduce(message)
            case protocol.Say() | protocol.Stop() | protocol.Express() | protocol.Gesture():
                self._command(message)
            case protocol.ToolResult():
                text = self._bounded("result", message.error or message.result)
                self._request(ToolResult(call=message.id, text=text, failed=bool(message.error)))
            case protocol.Played():
                self._session.perform(message)
            case protocol.Ping():
                self._session.send(protocol.Pong())
            case protocol.Inspect(on=True) if not self._session.settings.page.inspect:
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
            case protocol.Language(language):
                self._request(LanguageChoice(language=self._known(language)))
            case protocol.StartOver():
                self._request(StartOver())
            case protocol.Touch() if self._touches.take(self._session.now_ms()):
                self._session.publish(Touch())

    def _introduce(self, hello: protocol.Hello) -> None:
        settings = self._session.settings
        if hello.tools and settings.nlp.mode != "agent":
            raise Refusal("bad_message", '`tools` need [nlp] mode = "agent" in kiosk.toml.')
        names = [tool.name for tool in hello.tools]
        if not all(map(_TOOL_NAME.fullmatch, names)) or len(set(names)) < len(names):
            raise Refusal(
                "bad_message", "Each tool needs a `name` of its own, of a-z, 0-9, _ or -."
            )
        voices = settings.speaker.names(settings.language)
        if hello.voice and hello.voice not in voices:
            raise Refusal("bad_message", f"`voice` must be one of: {', '.join(voices)}.")
        self._bounded("tools", hello.tools)
        introduction = Introduction(
            context=self._bounded("context", hello.context),
            voice=hello.voice,
            language=hello.language,
            participant=hello.participant,
            condition=hello.condition,
            tools=hello.tools,
        )
        if self._is_introduced or introduction != Introduction():
            self._count_request()
            self._is_introduced = True
            self._session.introduce(introduction)
        self._session.animate(hello.arkit_fps)
        # Last, so that an unknown one costs nothing else. Said again, it is no new choice.
        if hello.language and (language := self._known(hello.language)) != self._greeted_in:
            self._greeted_in = language
            if len(settings.languages) > 1:
                self._session.begin_in(language)

    def _known(self, language: str) -> str:
        codes = self._session.settings.languages
        if (code := language_code(language)) not in codes:
            raise Refusal("bad_message", f"`language` must be one of: {', '.join(codes)}.")
        return code

    def _bounded(self, name: str, value: object) -> str:
        try:
            text = value if isinstance(value, str) else msgspec.json.encode(value).decode()
        except RecursionError as error:
            raise Refusal("too_large", f"`{name}` is nested too deeply.") from error
        if len(text) > self._limits.context_chars:
            raise Refusal("too_large", f"`{name}` is over {self._limits.context_chars} characters.")
        return "" if value is None else text

    def _command(
        self, message: protocol.Say | protocol.Stop | protocol.Express | protocol.Gesture
    ) -> None:
        settings = self._session.settings
        if not (settings.nlp.mode == "client" or settings.network.commands):
            cure = 'Set [nlp] mode = "client" or [network] commands = true in kiosk.toml.'
            raise Refusal("bad_message", f"This kiosk takes no commands from clients. {cure}")
        match message:
            case protocol.Say():
                self._say(message)
            case protocol.Stop():
                self._request(ClientCommand(command="stop"))
            case protocol.Express(name):
                self._request(ClientCommand(command="express", text=name))
            case protocol.Gesture(name):
                self._request(ClientCommand(command="gesture", text=name))

    def _say(self, say: protocol.Say) -> None:
        was_streaming, self._is_streaming = self._is_streaming, say.more
        if not was_streaming:
            if not (say.more or say.text.strip()):
                raise Refusal("bad_message", "`text` is empty.")
            self._count_request()
        try:
            self._session.dictate(say)
        except TooLong as error:
            self._session.dictate(protocol.Say("", say.more))
            message = f"`text` is over {self._limits.say_chars} characters in all."
            raise Refusal("too_large", message) from error

    def _request(self, event: Event) -> None:
        self._count_request()
        self._session.publish(event)

    def _count_request(self) -> None:
        if not self._requests.take(self._session.now_ms()):
            raise Refusal("too_fast", f"Over {self._limits.requests_per_s} requests a second.")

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
