"""The tools of an MCP server. Each call has its own connection, so no two sessions share one."""

import asyncio
import logging
import os
import time
from pathlib import Path
from typing import Any

import httpx2
from fastmcp.client.transports import SSETransport, StdioTransport, StreamableHttpTransport
from pydantic_ai import ModelRetry, ToolDefinition
from pydantic_ai.mcp import MCPToolset
from pydantic_core import to_json

from agents.nlp.briefing import ToolUse
from agents.nlp.responders.base import Occasion
from agents.nlp.responders.llm.servers import usable_proxy
from agents.nlp.responders.llm.tools import ModelTool, define
from agents.nlp.settings import McpServer

log = logging.getLogger(__name__)
for _name in ("fastmcp", "mcp"):  # They log whole messages, which hold what visitors said.
    logging.getLogger(_name).setLevel(logging.CRITICAL)

_REST_S = 30  # Before a server that failed is asked for its tools again.


class ToolServer:
    def __init__(self, address: McpServer, number: int) -> None:
        self._address = address
        self._name = f"MCP server {number}"  # Its address or command may hold a key.
        self._proxy = usable_proxy(address.url, self._name) if address.url else None
        self._definitions: list[ToolDefinition] = []
        self._ask_at = 0.0

    async def list_tools(self, deadline_s: float) -> None:
        if self._definitions or time.monotonic() < self._ask_at:
            return
        try:
            async with asyncio.timeout(deadline_s), self._connection() as server:
                listed = await server.list_tools()
        except Exception as error:  # A server can go wrong at any layer of its client.
            log.warning("%s did not list its tools (%s).", self._name, type(error).__name__)
            self._ask_at = time.monotonic() + _REST_S
            return
        self._definitions = [
            define(tool.name, tool.description or "", tool.input_schema)
            for tool in listed
            if self._address.tools is None or tool.name in self._address.tools
        ]

    async def tools(self, occasion: Occasion) -> list[ModelTool]:
        deadline_s = occasion.knowledge.settings.tool_deadline_s

        async def run(use: ToolUse) -> str:
            occasion.report("tool_call", use.name)
            async with asyncio.timeout(deadline_s), self._connection() as server:
                try:
                    result = await server.direct_call_tool(use.name, use.arguments)
                except ModelRetry as refusal:
                    return f"The tool failed: {refusal}"
            if isinstance(result, str):
                return result
            return to_json(result, bytes_mode="base64", serialize_unknown=True).decode()

        await self.list_tools(deadline_s)
        return [ModelTool(definition, run) for definition in self._definitions]

    def _connection(self) -> MCPToolset[None]:
        address = self._address
        if address.command:
            program, *arguments = address.command
            given = {name: os.environ[name] for name in address.env if name in os.environ}
            process = StdioTransport(
                program, arguments, given, address.cwd, keep_alive=False, log_file=Path(os.devnull)
            )
            return MCPToolset(process)
        key = os.environ.get(address.key_env)
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        kind = SSETransport if address.url.rstrip("/").endswith("/sse") else StreamableHttpTransport
        return MCPToolset(kind(address.url, headers, httpx_client_factory=self._http))

    def _http(self, *_: Any, **options: Any) -> httpx2.AsyncClient:
        transport = httpx2.AsyncHTTPTransport(proxy=self._proxy)
        return httpx2.AsyncClient(transport=transport, **options)
