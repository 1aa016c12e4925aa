"""One OpenAI-compatible server: its connection, and what has been learnt of its ways."""

import asyncio
import logging
import math
import os
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from threading import Thread
from urllib.parse import parse_qsl

import httpx2
import pydantic_ai
from openai import AsyncOpenAI, DefaultAsyncHttpxClient
from pydantic_ai import ModelHTTPError, ToolDefinition, messages
from pydantic_ai.direct import model_request_stream
from pydantic_ai.models import ModelRequestParameters, StreamedResponse
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

from agents.nlp.responders.llm.script import Script
from agents.nlp.settings import ModelServer, NlpSettings
from bus.proxies import proxy_for

log = logging.getLogger(__name__)
pydantic_ai.BANNER_ENABLED = False

WARM_UP = "Reply with the word OK."
_LOAD_S = 300  # Ollama abandons a load when its client leaves, so this one stays.
_WARM_S = 240  # It unloads a model after five idle minutes.
_REST_S = 30  # A server that failed goes last for this long, so one visitor waits for it, not all.
# Local servers ignore the second without a word. Those that want it refuse the first, by its name.
_OLD_LIMIT, _NEW_LIMIT = "max_tokens", "max_completion_tokens"


class Server:
    def __init__(self, address: ModelServer, settings: NlpSettings) -> None:
        self.address = address
        self.reasons = address.starts_thinking
        self.starts_thinking = address.starts_thinking
        self.is_loading = False
        self.is_in_use = False  # It has written for a visitor since the last warm-up began.
        self._is_known = False  # It has shown whether it starts by thinking.
        self._settings = settings
        self._limit_name = _OLD_LIMIT
        self._failed_at = self._answered_at = -math.inf
        self._proxy = usable_proxy(address.url, f"The language model {address.model}")
        # The client imports most of itself on first use, which must not count against a server.
        self._model().client.chat.completions  # noqa: B018

    @property
    def is_resting(self) -> bool:
        return time.monotonic() < self._failed_at + _REST_S

    def fail(self, error: Exception) -> None:
        # The error's own words may quote the visitor or the key.
        cause = getattr(error, "status_code", type(error).__name__)
        log.warning("The language model %s failed (%s).", self.address.model, cause)
        self._failed_at, self._answered_at = time.monotonic(), -math.inf
        self._is_known = False  # It may come back with another model.

    def learn(self, script: Script, response: messages.ModelResponse) -> None:
        self._answered_at = time.monotonic()
        self.reasons |= script.has_thought or bool(response.thinking)
        if script.began_in_thought or response.finish_reason == "stop":
            self.starts_thinking = script.began_in_thought or self.address.starts_thinking
            self._is_known = True

    def warm_up(self) -> None:
        """Has the model loaded, unless it answered lately. It does not wait."""
        if not self.is_loading and time.monotonic() > self._answered_at + _WARM_S:
            self.is_loading, self.is_in_use = True, False
            Thread(target=lambda: asyncio.run(self._load()), name="warm-up", daemon=True).start()

    async def _load(self) -> None:
        asked = [messages.ModelRequest.user_text_prompt(WARM_UP)]
        try:
            async with asyncio.timeout(_LOAD_S), self.stream(asked, (), roomy=True) as stream:
                await self._hear_out(stream)
            self._failed_at = -math.inf
        except Exception as error:  # A server can go wrong at any layer of its client.
            self.fail(error)
        finally:
            self.is_loading = False

    async def _hear_out(self, stream: StreamedResponse) -> None:
        """A first word shows that it has loaded. The rest may be long, and holds up a visitor."""
        async for _ in stream:
            if self._is_known:
                self._answered_at = time.monotonic()
            if self._is_known or self.is_in_use:
                return
        script = Script({})
        script.add(stream.get().text or "")
        script.clauses()
        self.learn(script, stream.get())

    @asynccontextmanager
    async def stream(
        self,
        conversation: Sequence[messages.ModelMessage],
        tools: Sequence[ToolDefinition],
        *,
        roomy: bool,
    ) -> AsyncIterator[StreamedResponse]:
        """If `roomy`, the limit on tokens leaves room for reasoning."""
        model, extra = self._model(), self.address.extra
        tokens = self._settings.max_tokens + roomy * self._settings.reasoning_tokens

        async def begin() -> StreamedResponse:
            limit = {} if extra.keys() & {_OLD_LIMIT, _NEW_LIMIT} else {self._limit_name: tokens}
            request = model_request_stream(
                model,
                conversation,
                model_settings={"extra_body": limit | extra},
                model_request_parameters=ModelRequestParameters(function_tools=list(tools)),
            )
            return await stack.enter_async_context(request)

        async with model.client, AsyncExitStack() as stack:
            try:
                stream = await begin()
            except ModelHTTPError as error:
                if _NEW_LIMIT not in str(error.body):
                    raise
                self._limit_name = _NEW_LIMIT
                stream = await begin()
            yield stream

    def _model(self) -> OpenAIChatModel:
        # With no key given, the client would send OPENAI_API_KEY to whichever server this is.
        key = os.environ.get(self.address.key_env) or "none"
        base, _, query = self.address.url.partition("?")
        fields = dict(parse_qsl(query))
        client = AsyncOpenAI(
            base_url=base.rstrip("/").removesuffix("/chat/completions"),
            api_key=key,
            default_query=fields,
            default_headers={"api-key": key} if "api-version" in fields else None,  # Azure's.
            max_retries=0,
            # Given a transport, it reads no proxy variable, but still trusts SSL_CERT_FILE.
            http_client=DefaultAsyncHttpxClient(
                transport=httpx2.AsyncHTTPTransport(proxy=self._proxy)
            ),
        )
        return OpenAIChatModel(self.address.model, provider=OpenAIProvider(openai_client=client))


def usable_proxy(address: str, who: str) -> httpx2.Proxy | None:
    url = proxy_for(address)
    try:
        return httpx2.Proxy(url) if url else None
    except (ValueError, httpx2.InvalidURL):  # The address is not logged: it may hold a password.
        log.warning(
            "%s is asked without a proxy. To use one, set HTTPS_PROXY to an "
            "address that begins with http://, https://, socks5:// or socks5h://.",
            who,
        )
        return None
