"""One kiosk's events over MQTT, on a connection that comes back by itself."""

import asyncio
import logging
import secrets
from collections import Counter, deque
from collections.abc import Awaitable, Callable
from functools import partial

import aiomqtt
from aiomqtt.exceptions import MqttConnectError

from bus import topics
from bus.address import BrokerAddress
from bus.client import Client
from bus.events import Assignment, BadEvent, Event, Media, Video, decode, encode
from bus.packets import Packet, message_packet

_RETRY_S = 0.2
_REFUSED_RETRY_S = (1, 2, 5, 10, 30)  # By the number of refusals in a row.
_ROUND_TRIP_S = 3
_MEDIA_BACKLOG = 500  # Waiting messages past which media is dropped: it would be too late.
_EVENT_BACKLOG = 10_000  # And past which events are.
_LARGEST_EVENT_BYTES = 2**20
_WRITE_BYTES = 2**16

_log = logging.getLogger(__name__)
_Step = Callable[[Client], Awaitable[object]]


class BrokerError(Exception):
    """The broker could not be reached, or refused us."""


async def probe(address: BrokerAddress, kiosk: str | None = None) -> None:
    """Connects once, so that a wrong address or password is an error and not a long wait.

    With a `kiosk`, it also sends itself a message: access rules drop messages in silence.
    """
    try:
        async with Client(address) as client:
            is_delivered = kiosk is None or await _round_trip(client, kiosk)
    except (aiomqtt.MqttError, OSError) as error:
        raise BrokerError(
            f"Cannot connect to the broker at {address} ({error}). "
            "Check that it is running, and the user name and password."
        ) from error
    if kiosk and not is_delivered:
        raise BrokerError(
            f"The broker at {address} accepts the connection, but delivers nothing under "
            f"{topics.everything(kiosk)}. Let this user read and write there. With the shipped "
            f'mosquitto.acl, the user name must be the kiosk\'s id, "{kiosk}".'
        )


async def _round_trip(client: Client, kiosk: str) -> bool:
    topic = topics.topic(kiosk, topics.WORKERS, f"probe/{secrets.token_hex(4)}")
    await client.subscribe(topic)
    await client.publish(topic, b"{}")
    try:
        async with asyncio.timeout(_ROUND_TRIP_S):
            while (await anext(client.messages)).topic.value != topic:
                pass
    except TimeoutError:
        return False
    return True


def _heed_cancellation() -> None:
    """aiomqtt waits through `wait_for`, which in Python 3.11 can swallow a cancellation."""
    if (task := asyncio.current_task()) and task.cancelling():
        raise asyncio.CancelledError


class Connection:
    """Calls are carried out in order, so what is published after `subscribe` cannot outrun it.

    `on_event` gets the session level of the topic, and the event.
    """

    def __init__(
        self,
        address: BrokerAddress,
        kiosk: str,
        on_event: Callable[[str, Event], None],
        on_connect: Callable[[], None] = lambda: None,
        will: Event | None = None,
    ) -> None:
        self.connected = False
        self.dropped: Counter[str] = Counter()
        self._address = address
        self._kiosk = kiosk
        self._on_event = on_event
        self._on_connect = on_connect
        self._will = aiomqtt.Will(self._topic(will), encode(will)) if will else None
        self._filters: set[str] = set()
        self._outbox: deque[bytes | _Step] = deque()
        self._has_work = asyncio.Event()
        self._newest_frames: dict[str, Video] = {}

    def publish(self, event: Event, *, retain: bool = False) -> bool:
        """False if it was dropped. Events wait out a lost connection, and media does not."""
        if isinstance(event, Media):
            full = not self.connected or len(self._outbox) >= _MEDIA_BACKLOG
        else:
            full = len(self._outbox) >= _EVENT_BACKLOG
        if full:
            self.dropped[event.type if isinstance(event, Media) else "events"] += 1
        elif isinstance(event, Video):
            self._publish_newest(event)
        else:
            self._do(message_packet(self._topic(event), encode(event), retain=retain))
        return not full

    def forget(self, session: str, event_type: str) -> None:
        """Clears a retained event."""
        topic = topics.topic(self._kiosk, session, event_type)
        self._do(message_packet(topic, b"", retain=True))

    def subscribe(self, session: str, *event_types: str) -> None:
        filters = [topics.topic(self._kiosk, session, name) for name in event_types]
        self._filters.update(filters)
        if self.connected:
            self._do(lambda client: client.subscribe([(name, 0) for name in filters]))

    def unsubscribe(self, session: str, *event_types: str) -> None:
        filters = [topics.topic(self._kiosk, session, name) for name in event_types]
        self._filters.difference_update(filters)
        if self.connected:
            self._do(lambda client: client.unsubscribe(filters))

    async def flush(self) -> None:
        """Returns once all that was asked for so far has been sent."""
        sent = asyncio.Event()

        async def mark(_: Client) -> None:
            sent.set()

        self._do(mark)
        await sent.wait()

    async def run(self) -> None:
        """Stays connected until it is cancelled."""
        refusals = 0
        while True:
            wait_s: float = _RETRY_S
            try:
                async with Client(self._address, self._will, self._receive) as client:
                    refusals = 0
                    await self._serve(client)
            except* MqttConnectError as errors:
                if not refusals:
                    _log.error(
                        'event="the broker refuses the connection" broker=%s cause=%r cure=%r',
                        self._address,
                        str(errors.exceptions[0]),
                        "check the user name and password",
                    )
                wait_s = _REFUSED_RETRY_S[min(refusals, len(_REFUSED_RETRY_S) - 1)]
                refusals += 1
            except* aiomqtt.MqttError:
                if self.connected:
                    _log.warning('event="lost the broker" broker=%s', self._address)
            self.connected = False
            _heed_cancellation()
            await asyncio.sleep(wait_s)

    async def _serve(self, client: Client) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._send(client))
            await anext(client.messages)  # Yields nothing, but raises when the connection is lost.

    async def _send(self, client: Client) -> None:
        self.connected = True
        if self._filters:
            await client.subscribe([(name, 0) for name in self._filters])
        _heed_cancellation()
        self._on_connect()
        while True:
            while self._outbox:
                await self._take_step(client)
                _heed_cancellation()
            self._has_work.clear()
            await self._has_work.wait()

    async def _take_step(self, client: Client) -> None:
        """Messages that wait together are sent in one write."""
        step = self._outbox.popleft()
        if not isinstance(step, bytes):
            await step(client)
            return
        packets = bytearray(step)
        while self._outbox and isinstance(self._outbox[0], bytes) and len(packets) < _WRITE_BYTES:
            packets += self._outbox[0]
            self._outbox.popleft()
        await client.send(packets)

    def _do(self, step: bytes | _Step) -> None:
        self._outbox.append(step)
        self._has_work.set()

    def _publish_newest(self, frame: Video) -> None:
        if frame.session in self._newest_frames:
            self.dropped[frame.type] += 1
        else:
            self._do(partial(self._send_frame, frame.session))
        self._newest_frames[frame.session] = frame

    async def _send_frame(self, session: str, client: Client) -> None:
        frame = self._newest_frames.pop(session)
        await client.send(message_packet(self._topic(frame), encode(frame)))

    def _topic(self, event: Event) -> str:
        return topics.topic(self._kiosk, event.session, event.type)

    def _receive(self, message: Packet) -> None:
        if not (payload := message.payload):  # A retained event was cleared.
            return
        session, event_type = topics.session_and_type(message.topic)
        try:
            if len(payload) > _LARGEST_EVENT_BYTES and "/" not in event_type:
                raise BadEvent(f"{event_type}: larger than {_LARGEST_EVENT_BYTES} bytes")
            event = decode(event_type, payload)
            # The flag marks what the broker had stored. Only an assignment is still true by then.
            if not message.retains or isinstance(event, Assignment):
                self._on_event(session, event)
        except BadEvent as error:
            self.dropped["malformed"] += 1
            _log.warning('event="dropped a malformed event" cause=%r', str(error)[:200])
        except Exception:  # One event must not cost every session its connection.
            _log.exception('event="an event was not handled" type=%r', event_type)
