"""Serves the kiosk page, the JavaScript client, and what they need of the kiosk folder."""

from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route
from starlette.staticfiles import StaticFiles

from avatar.errors import InputError
from avatar.kiosk.avatar_model import DEFAULT_AVATAR, VISEME_MAPS, WEB, avatar_file
from avatar.kiosk.branding import PICTURE_SUFFIXES, description, logo, slides
from avatar.kiosk.content import Suggestions, read_content, suggestions
from avatar.kiosk.folder import Kiosk

DIST = WEB / "dist"

# A model's textures are read through blob: and data: addresses, and its meshes by WebAssembly.
_POLICY = (
    "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; font-src 'self'; "
    "img-src 'self' blob: data:; connect-src 'self' blob: data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors"
)
_FRESH = {"Cache-Control": "no-cache", "X-Content-Type-Options": "nosniff"}
_INERT = {"Content-Security-Policy": "sandbox"}  # An SVG opened by itself could run a script.
_FOR_ANY_PAGE = {"Access-Control-Allow-Origin": "*"}  # Only for files that are the same everywhere.

_Endpoint = Callable[[Request], Awaitable[Response]]
_Offered = Callable[[], Suggestions]


def page_routes(kiosk: Kiosk, offered: _Offered | None = None) -> list[BaseRoute]:
    """`offered` gives the questions to suggest. Without it, they are read from the folder."""
    if not (DIST / "kiosk-page.html").exists():
        raise InputError(f"The pages are not built. Run `npm ci && npm run build` in {WEB}.")
    avatar = avatar_file(kiosk).resolve()
    return [
        Route("/", _file(DIST / "kiosk-page.html", page_headers(kiosk.settings.network.origins))),
        Route("/page.json", _Configuration(kiosk, offered).get),
        Route("/avatar.glb", _file(avatar, _INERT)),
        Route("/pictures/{name:path}", _folder(kiosk.folder / "pictures", PICTURE_SUFFIXES)),
        Route("/static/{name}", _folder(DIST, (".js", ".css", ".woff2"))),
        Route("/v1/client.js", _file(DIST / "client.js", _FOR_ANY_PAGE)),
        Route("/v1/microphone.js", _file(DIST / "microphone.js", _FOR_ANY_PAGE)),
        Route("/v1/visemes", _file(VISEME_MAPS, _FOR_ANY_PAGE)),
    ]


def page_headers(framed_by: tuple[str, ...] = ()) -> dict[str, str]:
    policy = " ".join((_POLICY, *(framed_by or ("'none'",))))
    return _FRESH | {"Content-Security-Policy": policy, "Referrer-Policy": "no-referrer"}


def _file(file: Path, headers: Mapping[str, str]) -> _Endpoint:
    async def endpoint(request: Request) -> Response:
        return await _send(request, file.parent, file.name, headers)

    return endpoint


def _folder(folder: Path, suffixes: tuple[str, ...]) -> _Endpoint:
    async def endpoint(request: Request) -> Response:
        name = request.path_params["name"]
        if not name.lower().endswith(suffixes):
            raise HTTPException(404)
        return await _send(request, folder, name, _INERT)

    return endpoint


async def _send(request: Request, folder: Path, name: str, headers: Mapping[str, str]) -> Response:
    """StaticFiles refuses a name or a link that leads out of the folder."""
    files = StaticFiles(directory=folder, check_dir=False)
    response = await files.get_response(name, request.scope)
    response.headers.update(_FRESH | dict(headers))
    return response


class _Configuration:
    """The `Config` of web/src/kiosk/config.ts."""

    def __init__(self, kiosk: Kiosk, offered: _Offered | None) -> None:
        self._kiosk = kiosk
        self._built_in = avatar_file(kiosk) == DEFAULT_AVATAR
        self._offered = offered or (lambda: suggestions(read_content(kiosk)))

    async def get(self, _: Request) -> Response:
        return JSONResponse(self._settings(self._offered()), headers=_FRESH)

    def _language(self, code: str, offered: Suggestions) -> dict[str, Any]:
        pack, page = self._kiosk.pack(code), self._kiosk.settings.page
        is_default = code == self._kiosk.settings.language
        welcome = page.welcome if is_default else page.welcome_in.get(code)
        return {
            "code": code,
            "name": pack.about.name,
            "words": pack.page | ({"welcome": welcome} if welcome else {}),
            "suggestions": offered.get("" if is_default else code, ()),
        }

    def _settings(self, offered: Suggestions) -> dict[str, Any]:
        settings = self._kiosk.settings
        page = settings.page
        # Faces and hands need few pixels. A third-party agent may want to read a page.
        width, height = (1280, 720) if settings.agents else (640, 480)
        servers = settings.network.ice_servers
        return {
            "name": self._kiosk.name,
            "language": settings.language,
            "languages": [self._language(code, offered) for code in settings.languages],
            "suggestions": offered[""],
            "logo": logo(self._kiosk),
            "slides": [
                {"picture": slide.picture, "description": description(slide), "text": slide.text}
                for slide in slides(self._kiosk)
            ],
            "slideMs": round(page.slide_s * 1000),
            "accent": page.accent,
            "backdrop": page.backdrop,
            "microphone": page.microphone,
            "camera": {"width": width, "height": height} if page.camera else None,
            "pushToTalk": settings.turns.push_to_talk,
            "inspect": page.inspect,
            "textChars": settings.limits.text_chars,
            # Browsers refuse a TURN server without its password, which is never sent to them.
            "iceServers": [{"urls": s.url} for s in servers if s.url.startswith("stun")],
            "avatar": {
                "url": "avatar.glb",
                "builtIn": self._built_in,
                "colours": page.colours,
                "shapes": page.shapes,
            },
        }
