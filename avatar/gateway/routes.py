"""The engine's HTTP routes."""

from collections.abc import Callable, Sequence
from urllib.parse import unquote

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import BaseRoute, Mount, Route, WebSocketRoute
from starlette.websockets import WebSocket

from avatar.gateway import protocol
from avatar.gateway.access import Access, OriginCheck, bearer
from avatar.gateway.hub import Busy, Hub
from avatar.gateway.webrtc import BadOffer, Peers
from avatar.gateway.websocket import serve_socket
from avatar.kiosk.settings import Settings

_SDP = "application/sdp"
_LARGEST_OFFER_BYTES = 2**16


def build_app(
    hub: Hub,
    settings: Settings,
    access: Access,
    render_metrics: Callable[[], bytes],
    pages: Sequence[BaseRoute],
) -> Starlette:
    peers = Peers(hub, settings)

    async def health(_: Request) -> Response:
        return JSONResponse({"workers": hub.health()}, 200 if hub.is_ready else 503)

    async def metrics(request: Request) -> Response:
        if not access.admits(bearer(request.headers)):
            return _unauthorised()
        return Response(render_metrics(), media_type="text/plain; version=0.0.4")

    async def schema(_: Request) -> Response:
        return JSONResponse(protocol.schema())

    async def webrtc(request: Request) -> Response:
        if not access.admits(bearer(request.headers)):
            return _unauthorised()
        return await _answer_offer(request, peers)

    async def websocket(socket: WebSocket) -> None:
        await serve_socket(socket, hub, access, settings.limits)

    routes = [
        Route("/healthz", health),
        Route("/metrics", metrics),
        Route("/v1/schema", schema),
        Route("/v1/webrtc", webrtc, methods=["POST"]),
        WebSocketRoute("/v1/ws", websocket),
        *pages,
    ]
    # Some proxies take their path off a request, and some pass it on.
    below = [Mount(unquote(access.proxy_path), routes=routes)] if access.proxy_path else []
    return Starlette(
        routes=[*routes, *below],
        middleware=[
            Middleware(OriginCheck, access),
            Middleware(
                CORSMiddleware,
                allow_origins=access.origins,
                allow_methods=["GET", "POST"],
                allow_headers=["authorization"],
            ),
        ],
    )


async def _answer_offer(request: Request, peers: Peers) -> Response:
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != _SDP:
        return PlainTextResponse(f"Send the offer as {_SDP}.", 415)
    offer = b""
    try:
        async for piece in request.stream():
            offer += piece
            if len(offer) > _LARGEST_OFFER_BYTES:
                return PlainTextResponse(f"The offer is over {_LARGEST_OFFER_BYTES} bytes.", 413)
        return Response(await peers.answer(offer.decode()), 201, media_type=_SDP)
    except Busy as busy:
        return PlainTextResponse(str(busy), 503, {"Retry-After": "5"})
    except (BadOffer, UnicodeDecodeError, ClientDisconnect) as error:
        return PlainTextResponse(f"The offer cannot be used: {error}.", 400)


def _unauthorised() -> Response:
    return PlainTextResponse("The token is missing or wrong.", 401, {"WWW-Authenticate": "Bearer"})
