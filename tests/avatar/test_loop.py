import selectors
import socket

from avatar.processes.loop import NappingSelector


def test_only_a_busy_loop_lets_messages_gather_and_never_past_a_timer(monkeypatch):
    naps = []
    monkeypatch.setattr("time.sleep", naps.append)
    monkeypatch.setattr("time.monotonic", lambda: 100.0)
    near, far = socket.socketpair()
    with near, far, NappingSelector() as selector:
        selector.register(near, selectors.EVENT_READ)
        assert (selector.select(0.001), naps) == ([], [])
        far.send(b"x")
        assert all(selector.select(None) for _ in range(500))
        near.recv(1)
        assert [selector.select(timeout) for timeout in (0, 0.001, None)] == [[], [], []]
        assert naps == [0.001, 0.008]
