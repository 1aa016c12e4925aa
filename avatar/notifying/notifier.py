"""Raises alerts from the arbitrator's decisions, delivers them, and reports back with cues."""

import asyncio
import logging
import time
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import dataclass
from typing import Any

from avatar.gateway.observer import Observer
from avatar.kiosk.folder import Kiosk
from avatar.kiosk.settings import Reason
from avatar.notifying.alert import Alert, State
from avatar.notifying.targets import ATTEMPT_S, NotAccepted, Target
from bus.events import Cue, Decision, Event, Reply

FIRST_PAUSE_S = 0.5  # It doubles after each attempt.
_LONGEST_PAUSE_S = 15
PATIENCE_S = 8.0  # Someone in trouble must not wait out every retry before they look for help.
_SAME_CALL_S = 120  # Asking again within this time does not page anyone again.
_RETELL_S = 15
_MOST_ALERTS = 200  # For each reason, so that hand-overs cannot push out a cry for help.

_log = logging.getLogger(__name__)


@dataclass
class _Visit:
    number: int = 0
    question: str = ""
    is_private: bool = False  # Once it has been, later words may repeat what was private.
    is_asking: bool = False


class Notifier(Observer):
    def __init__(
        self, kiosk: Kiosk, targets: Sequence[Target], url: str, tell: Callable[[str, Cue], None]
    ) -> None:
        """`url` is the engine's own, and `tell` publishes a cue in a session."""
        self.alerts: dict[str, Alert] = {}
        self._kiosk = kiosk
        self._targets = targets
        self._url = url
        self._publish = tell
        self._visits: dict[str, _Visit] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    async def run(self) -> None:
        for target in self._targets:
            self._start(target.run(self.acknowledge))
        try:
            await asyncio.Event().wait()
        finally:
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)

    def saw(self, event: Event) -> None:
        if not isinstance(event, Decision):
            return
        visit = self._visits.get(event.session)
        if visit is None or visit.number != event.visit:
            visit = self._visits[event.session] = _Visit(event.visit)
        if event.turn and event.action != "ignore":
            # By itself, the "yes" that confirms a cry for help would tell staff nothing.
            earlier = f"{visit.question.partition(' … ')[0]} … " if visit.is_asking else ""
            visit.question = earlier + event.turn.text
        if reply := event.reply:
            visit.is_private |= reply.private
            visit.is_asking = bool(reply.asks)
            if event.action in ("say", "say_more") and (reason := _reason(reply)):
                self._raise(reason, event.session, visit, reply)
            if event.action == "say" and not (event.more or reply.options or reply.asks):
                visit.question = ""  # It is dealt with, and no later touch is about it.
        if event.action == "end_visit":
            del self._visits[event.session]

    def closed(self, session: str) -> None:
        self._visits.pop(session, None)

    def acknowledge(self, id: str, secret: str) -> bool:
        alert = self.alerts.get(id)
        if alert is None or not alert.has_secret(secret):
            return False
        self._advance(alert, "coming", after=("open", "called", "unreachable"))
        return True

    def _raise(self, reason: Reason, session: str, visit: _Visit, reply: Reply) -> None:
        question = " ".join(reply.unanswered) if reason == "handover" else visit.question
        answers = () if reason == "handover" else reply.answers
        alert = Alert(reason, session, visit.number, answers, "" if visit.is_private else question)
        alike = [each for each in self.alerts.values() if each.reason == reason]
        if earlier := next((each for each in reversed(alike) if _repeats(alert, each)), None):
            if earlier.state != "open" and alert.at_s - earlier.told_s >= _RETELL_S:
                asyncio.get_running_loop().call_soon(self._tell, earlier)
            return
        if len(alike) >= _MOST_ALERTS:
            del self.alerts[alike[0].id]
        self.alerts[alert.id] = alert
        targets = [target for target in self._targets if reason in target.settings.on]
        alert.sending = len(targets)
        for target in targets:
            self._start(self._deliver(alert, target))
        if targets:
            asyncio.get_running_loop().call_later(PATIENCE_S, self._admit_failure, alert)

    async def _deliver(self, alert: Alert, target: Target) -> None:
        message = alert.message(self._kiosk.id, self._kiosk.name, words=target.settings.words)
        url = f"{self._url}/v1/alerts/{alert.id}/acknowledge"
        message["acknowledge"] = {"url": url, "secret": alert.secret}
        pause_s, end_s = FIRST_PAUSE_S, alert.at_s + target.settings.retry_s
        while (fault := await _attempt(target, message)) is not None:
            is_last = fault.is_final or time.monotonic() >= end_s
            what = "gave up on an alert" if is_last else "an alert was not accepted"
            _log.warning(
                'event="%s" alert=%s target=%d cause="%s"', what, alert.id, target.number, fault
            )
            if is_last:
                break
            await asyncio.sleep(min(pause_s, end_s - time.monotonic()))
            pause_s = min(2 * pause_s, _LONGEST_PAUSE_S)
            if alert.state == "coming" or alert.id not in self.alerts:
                break
        else:
            _log.info('event="an alert was accepted" alert=%s target=%d', alert.id, target.number)
            self._advance(alert, "called", after=("open", "unreachable"))
        alert.sending -= 1
        if not alert.sending:
            self._admit_failure(alert)

    def _admit_failure(self, alert: Alert) -> None:
        self._advance(alert, "unreachable", after=("open",))

    def _advance(self, alert: Alert, state: State, after: tuple[State, ...]) -> None:
        if alert.state in after:
            alert.state, alert.since_s = state, time.monotonic()
            self._tell(alert)

    def _tell(self, alert: Alert) -> None:
        visit = self._visits.get(alert.session)
        if visit and visit.number == alert.visit:
            alert.told_s = time.monotonic()
            fields = {"alert": alert.id, "reason": alert.reason, "visit": alert.visit}
            self._publish(alert.session, Cue(name=f"staff.{alert.state}", fields=fields))

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)


def _reason(reply: Reply) -> Reason | None:
    if reply.urgent:
        return "urgent"
    if reply.notify:
        return "person"
    return "handover" if reply.unanswered else None


def _repeats(new: Alert, old: Alert) -> bool:
    """A call that has failed for good is worth making again."""
    is_same = (new.session, new.visit, new.answers) == (old.session, old.visit, old.answers)
    if not is_same or (new.reason == "handover" and new.question != old.question):
        return False
    if old.state in ("open", "unreachable") and old.sending:
        return True
    return old.state != "unreachable" and new.at_s - old.since_s < _SAME_CALL_S


async def _attempt(target: Target, message: dict[str, Any]) -> NotAccepted | None:
    try:
        async with asyncio.timeout(ATTEMPT_S):
            await target.send(message)
    except NotAccepted as fault:
        return fault
    except Exception as error:  # Whatever it is, it is a failure. Its text may hold the address.
        return NotAccepted(type(error).__name__)
    return None
