"""How staff acknowledge an alert over HTTP: with its own secret, or with the console's token."""

import secrets

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from avatar.gateway.access import bearer
from avatar.notifying.notifier import Notifier


def alert_routes(notifier: Notifier, console_token: str) -> list[BaseRoute]:
    def admit_staff(request: Request) -> None:
        token = (bearer(request.headers) or "").encode()
        if not secrets.compare_digest(token, console_token.encode()):
            challenge = {"WWW-Authenticate": "Bearer"}
            raise HTTPException(401, "The console's token is missing or wrong.", challenge)

    async def by_secret(request: Request) -> Response:
        if not notifier.acknowledge(request.path_params["id"], bearer(request.headers) or ""):
            raise HTTPException(404, "No alert has that id and secret. Send it as a bearer token.")
        return Response(status_code=204)

    async def by_console(request: Request) -> Response:
        admit_staff(request)
        if not (alert := notifier.alerts.get(request.path_params["id"])):
            raise HTTPException(404, "No alert has that id.")
        notifier.acknowledge(alert.id, alert.secret)
        return Response(status_code=204)

    async def listing(request: Request) -> Response:
        admit_staff(request)
        alerts = [each.facts() | {"state": each.state} for each in notifier.alerts.values()]
        return JSONResponse({"alerts": alerts[::-1]}, headers={"Cache-Control": "no-store"})

    return [
        Route("/v1/alerts/{id}/acknowledge", by_secret, methods=["POST"]),
        Route("/console/api/alerts/{id}/acknowledge", by_console, methods=["POST"]),
        Route("/console/api/alerts", listing),
    ]
