"""A stand-in for an OpenAI-compatible audio server, on this machine."""

import struct
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread
from types import SimpleNamespace

HANG, TRICKLE = "hang", "trickle"


@contextmanager
def audio_server(*answers):
    """Each answer is a status, a content type and a body. The last is repeated."""
    over = Event()
    state = SimpleNamespace(answers=list(answers), requests=[])

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            state.requests.append(SimpleNamespace(path=self.path, headers=self.headers, body=body))
            answer = state.answers.pop(0) if len(state.answers) > 1 else state.answers[0]
            if answer == HANG:
                over.wait()
                return
            status, content_type, content = (200, "audio/pcm", b"") if answer == TRICKLE else answer
            with suppress(OSError):
                self.send_response(status)
                self.send_header("Content-Type", content_type)
                self.end_headers()
                self.wfile.write(content)
                while answer == TRICKLE and not over.wait(0.02):
                    self.wfile.write(b"\1\1")

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        state.url = f"http://127.0.0.1:{server.server_port}/v1"
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield state
        finally:
            over.set()
            server.shutdown()


def wav(samples, rate, channels=1, size=None):
    """A server that streams cannot know the `size`, and writes some other number."""
    data = samples.repeat(channels).tobytes()
    width = samples.itemsize
    kind = 3 if samples.dtype.kind == "f" else 1
    form = struct.pack(
        "<IHHIIHH", 16, kind, channels, rate, rate * width * channels, width * channels, 8 * width
    )
    riff, length = (len(data) + 36, len(data)) if size is None else (size, size)
    head = b"RIFF" + struct.pack("<I", riff) + b"WAVEfmt " + form
    return head + b"data" + struct.pack("<I", length) + data
