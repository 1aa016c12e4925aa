"""Stands in for an appointment system: `python configs/reception/stand_in.py`."""

import json
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class StandIn(ThreadingHTTPServer):
    def __init__(self, port: int = 8901, delay_s: float = 0) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.delay_s = delay_s
        self.check_ins: list[dict[str, str]] = []


class _Handler(BaseHTTPRequestHandler):
    server: StandIn

    def do_POST(self) -> None:
        self.server.check_ins.append(
            json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        )
        time.sleep(self.server.delay_s)
        self.send_response(201)
        self.end_headers()
        self.wfile.write(json.dumps({"number": len(self.server.check_ins)}).encode())


if __name__ == "__main__":
    StandIn().serve_forever()
