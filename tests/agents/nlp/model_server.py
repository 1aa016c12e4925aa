"""An OpenAI-compatible server that does as it is told."""

import contextlib
import json
import select
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from agents.nlp.responders.llm.servers import WARM_UP

HANG = "hang"
CUT = "cut"  # The limit on tokens is reached.


class ModelServer(ThreadingHTTPServer):
    """Each reply is a status, or a list of texts, tool calls, pauses in seconds, `HANG` and `CUT`.

    A function of the request may give it. The last is repeated. Warm-ups are kept apart.
    """

    def __init__(self, *replies, warm_up=("OK",)):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.replies = replies
        self.requests = []
        self.keys = []
        self.paths = []
        self.warm_up = warm_up
        self.warmed = threading.Event()
        self.hung_up = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        reply = server.replies[min(len(server.requests), len(server.replies) - 1)]
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.is_warm_up = request["messages"][-1]["content"] == WARM_UP
        if self.is_warm_up:
            reply = server.warm_up
        else:
            server.requests.append(request)
            server.keys.append(self.headers["api-key"] or self.headers["authorization"])
            server.paths.append(self.path)
        reply = reply(request) if callable(reply) else reply
        if isinstance(reply, str):
            return self.send_error(400, explain=reply)
        if isinstance(reply, int):
            return self.send_error(reply)
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        with contextlib.suppress(OSError):
            return self._stream(reply)

    def _stream(self, reply):
        for item in reply:
            if item == HANG:
                if select.select([self.connection], [], [], 60)[0]:
                    self.server.hung_up.set()
                return
            if item == CUT:
                self._send(choices=[{"index": 0, "delta": {}, "finish_reason": "length"}])
                return
            if isinstance(item, float):
                if select.select([self.connection], [], [], item)[0]:
                    return
                continue
            call = {"index": 0, "id": f"c{len(self.server.requests)}", "function": item}
            delta = {"content": item} if isinstance(item, str) else {"tool_calls": [call]}
            self._send(choices=[{"index": 0, "delta": delta}])
        usage = {"prompt_tokens": 30, "completion_tokens": 7, "total_tokens": 37}
        self._send(choices=[{"index": 0, "delta": {}, "finish_reason": "stop"}], usage=usage)
        if self.is_warm_up:
            self.server.warmed.set()

    def _send(self, **fields):
        chunk = {"id": "1", "object": "chat.completion.chunk", "created": 1, "model": "m", **fields}
        self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())

    def log_message(self, *_):
        pass


def server_settings(*urls, timeout_s=3):
    entry = '[[nlp.llm]]\nurl = "{}"\nmodel = "m"\nkey_env = "TEST_KEY"\ntimeout_s = {}\n'
    return "".join(entry.format(url, timeout_s) for url in urls)
