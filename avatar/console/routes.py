"""The console's page and API. They serve that page alone, and are not a public interface."""

import asyncio
import secrets
import time
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from itertools import count
from typing import Literal, TypeVar

import msgspec
from msgspec.structs import replace
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import BaseRoute, Route

from avatar.console.live import Live, Session
from avatar.console.question_counts import Counter
from avatar.console.report import Report, as_csv, make_report
from avatar.console.trial import Trial
from avatar.drivers.stamping import ARBITRATOR
from avatar.errors import InputError
from avatar.gateway.access import bearer
from avatar.gateway.observer import Observer
from avatar.gateway.pages import DIST, page_headers
from avatar.kiosk.folder import Kiosk
from avatar.kiosk.teaching import Teacher
from bus.events import Event, Media, OperatorCommand, Outcome

_PRIVATE = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
_CHALLENGE = {"WWW-Authenticate": "Bearer"}
_MOST_BYTES_PER_CHAR = 12  # A pair of \uXXXX escapes.
_MOST_ANSWER_CHARS = 6_000  # Beyond the sheet's own limit, which gives the better message.

_T = TypeVar("_T")
_Endpoint = Callable[[Request], Awaitable[Response]]


class _Command(msgspec.Struct, frozen=True):
    command: Literal["say", "stop", "take_over", "give_back"]
    text: str = ""
    visit: int | None = None  # The one that the operator was looking at.


class _Question(msgspec.Struct, frozen=True):
    question: str


class _Lesson(_Question, frozen=True):
    answer: str
    row: str = ""  # The id of the row that has `answer`. Without one, a row is added.
    call: str = ""  # The id of the hand-over or confirmed question that prompted it.


_Q = TypeVar("_Q", bound=_Question)


class Console(Observer):
    def __init__(
        self,
        kiosk: Kiosk,
        token: str,
        health: Callable[[], Mapping[str, int]],
        command: Callable[[str, OperatorCommand], bool],
        content_fault: Callable[[], str] = lambda: "",
    ) -> None:
        """`health` counts each agent's workers. `command` is False if the session is gone."""
        self._kiosk = kiosk
        self._token = token
        self._health = health
        self._command = command
        self._content_fault = content_fault
        self._live = Live()
        self._counter = Counter(kiosk)
        self._reporting = asyncio.Lock()  # A report may load a model: one at a time.
        self._screens = count(1)
        self._teacher = Teacher(kiosk)
        self.trial = Trial(kiosk.folder)
        self._trying = asyncio.Lock()  # Those who wait must not use up the threads.
        self.routes: list[BaseRoute] = [
            Route("/console", self._page),
            self._api("GET", "live", self._get_live),
            self._api("GET", "report", self._get_report),
            self._api("GET", "report.csv", self._get_csv),
            self._api("POST", "sessions/{session}", self._post_command),
            self._api("DELETE", "calls/{id}", self._dismiss),
            self._api("GET", "answers", self._get_answers),
            self._api("POST", "changes", self._teach),
            self._api("DELETE", "changes/{id}", self._undo),
            self._api("POST", "try", self._try),
        ]

    def opened(self, session: str) -> None:
        take_over_s = self._kiosk.settings.turns.take_over_ms / 1000
        name = f"Screen {next(self._screens)}"
        self._live.sessions[session] = Session(
            session, time.monotonic(), take_over_s, name, self._kiosk.settings.language
        )

    def saw(self, event: Event) -> None:
        if not isinstance(event, Media):
            self._live.follow(event, time.monotonic())
            if isinstance(event, Outcome):
                public = (text for text in event.unanswered if not self._live.is_private(text))
                event = replace(event, unanswered=tuple(public))
            self._counter.follow(event)

    def closed(self, session: str) -> None:
        self._live.sessions.pop(session, None)

    def _accepts(self, token: str) -> bool:
        return bool(token) and secrets.compare_digest(token.encode(), self._token.encode())

    def _api(self, method: str, path: str, endpoint: _Endpoint) -> Route:
        async def guarded(request: Request) -> Response:
            if not self._accepts(bearer(request.headers) or ""):
                raise HTTPException(401, "The console's token is missing or wrong.", _CHALLENGE)
            return await endpoint(request)

        return Route(f"/console/api/{path}", guarded, methods=[method])

    def _page(self, request: Request) -> Response:
        """It holds no data, so it also goes with a refusal: there the token can be entered."""
        html = (DIST / "console-page.html").read_bytes()
        if self._accepts((bearer(request.headers) or "") or request.query_params.get("token", "")):
            return HTMLResponse(html, headers=page_headers())
        return HTMLResponse(html, 401, page_headers() | _CHALLENGE)

    async def _get_live(self, _: Request) -> Response:
        kiosk = {"kiosk": self._kiosk.name, "agents": dict(self._health())}
        kiosk["content_fault"] = self._content_fault()
        changes = [{"id": each.id, "summary": each.summary} for each in [*self._teacher.changes]]
        return _json(kiosk | {"changes": changes} | self._live.view(time.monotonic()))

    async def _get_report(self, request: Request) -> Response:
        return _json(await self._report(request))

    async def _get_csv(self, request: Request) -> Response:
        headers = _PRIVATE | {"Content-Disposition": 'attachment; filename="questions.csv"'}
        return Response(as_csv([await self._report(request)]), 200, headers, "text/csv")

    async def _report(self, request: Request) -> Report:
        try:
            days = msgspec.convert(request.query_params.get("days"), int | None, strict=False)
            async with self._reporting:
                await asyncio.to_thread(self._counter.flush)
                return await asyncio.to_thread(make_report, self._counter.tally, days)
        except msgspec.ValidationError as error:
            raise HTTPException(400, f"days: {error}") from error
        except InputError as error:
            raise HTTPException(503, str(error)) from error

    async def _post_command(self, request: Request) -> Response:
        command = await _read_command(request, self._kiosk.settings.limits.text_chars)
        session = self._live.sessions.get(request.path_params["session"])
        if session and not session.is_at(command.visit):
            raise HTTPException(409, "Nothing was said or done, because the visitor has changed.")
        if session and ARBITRATOR in session.down:
            raise HTTPException(503, "The arbitrator is restarting. Try again in a moment.")
        if not session or not self._command(session.id, replace(command, visit=session.visit)):
            raise HTTPException(404, "That session has ended.")
        return Response(status_code=204)

    async def _dismiss(self, request: Request) -> Response:
        self._live.dismiss(request.path_params["id"])
        return Response(status_code=204)

    async def _get_answers(self, _: Request) -> Response:
        rows = await _off_the_loop(self._teacher.answers)
        return _json([{"id": row.id, "label": row.label, "text": row.answer} for row in rows])

    async def _teach(self, request: Request) -> Response:
        lesson = await self._read_question(request, _Lesson)
        question, answer = lesson.question, lesson.answer
        language = self._live.language_of(lesson.call)
        change = await _off_the_loop(
            partial(self._teacher.add_example, question, lesson.row, answer, language)
            if lesson.row
            else partial(self._teacher.add_answer, question, answer, language)
        )
        self._live.mark_taught(lesson.call, change.id)
        return Response(status_code=204)

    async def _undo(self, request: Request) -> Response:
        await _off_the_loop(partial(self._teacher.undo, request.path_params["id"]))
        self._live.mark_undone(request.path_params["id"])
        return Response(status_code=204)

    async def _try(self, request: Request) -> Response:
        posted = await self._read_question(request, _Question)
        async with self._trying:
            return _json(await _off_the_loop(partial(self.trial.ask, posted.question)))

    async def _read_question(self, request: Request, kind: type[_Q]) -> _Q:
        most_chars = self._kiosk.settings.limits.text_chars
        too_long = HTTPException(413, "The text is too long. Shorten it.")
        posted = await _read(request, kind, most_chars + _MOST_ANSWER_CHARS, too_long)
        if len(posted.question) > most_chars:
            raise HTTPException(413, f"The question is over {most_chars} characters. Shorten it.")
        if not posted.question.strip():
            raise HTTPException(400, "There is no question. Type one.")
        return posted


async def _off_the_loop(work: Callable[[], _T]) -> _T:
    try:
        return await asyncio.to_thread(work)
    except InputError as error:
        raise HTTPException(422, str(error)) from error


async def _read(request: Request, kind: type[_T], most_chars: int, too_long: HTTPException) -> _T:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > _MOST_BYTES_PER_CHAR * most_chars + 100:
            raise too_long
    try:
        return msgspec.json.decode(body, type=kind)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise HTTPException(400, str(error)) from error


async def _read_command(request: Request, most_chars: int) -> OperatorCommand:
    too_long = HTTPException(413, f"The text is over {most_chars} characters. Say it in parts.")
    posted = await _read(request, _Command, most_chars, too_long)
    if len(posted.text) > most_chars:
        raise too_long
    if posted.command == "say" and not posted.text.strip():
        raise HTTPException(400, "There is no text to say.")
    return OperatorCommand(command=posted.command, text=posted.text.strip(), visit=posted.visit)


def _json(content: object) -> Response:
    return Response(msgspec.json.encode(content), 200, _PRIVATE, "application/json")
