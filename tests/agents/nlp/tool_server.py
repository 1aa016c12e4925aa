"""An MCP server, on standard input or on the port that is given."""

import sys

from mcp.server import MCPServer

server = MCPServer("rooms")


@server.tool()
def price(nights: int) -> str:
    """The price of a stay."""
    return f"{80 * nights} pounds"


if __name__ == "__main__":
    if sys.argv[1:]:
        server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
    else:
        server.run()
