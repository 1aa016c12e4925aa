from collections import Counter

from avatar.drivers.stamping import is_superseded
from avatar.gateway.workers import SILENT_BEATS, Roster, Seating
from bus.events import Heartbeat, Joined, Seat, Transcript


def roster_of(*workers):
    roster = Roster()
    for worker in workers:
        roster.hear(Heartbeat(worker=worker, agent="voice"))
    return roster


def seated(roster):
    seating = Seating(["voice"])
    seating.fill(roster)
    return seating


def test_sessions_are_shared_evenly():
    roster = roster_of("a", "b")
    assert Counter(seated(roster).seats["voice"].worker for _ in range(8)) == {"a": 4, "b": 4}


def test_a_session_sticks_to_its_worker_until_that_dies():
    roster = roster_of("b")
    seating = seated(roster)
    roster.hear(Heartbeat(worker="a", agent="voice"))
    assert not seating.fill(roster)
    roster.hear(Heartbeat(worker="b", agent="voice", alive=False))
    assert seating.fill(roster)
    assert seating.seats == {"voice": Seat(worker="a", epoch=2)}


def test_an_agent_is_down_until_its_present_worker_joins():
    roster = roster_of("a")
    seating = seated(roster)
    seating.fill(roster, afresh=True)
    seating.admit(Joined(source="voice", epoch=1))
    assert seating.down == ("voice",)
    seating.admit(Joined(source="voice", epoch=2))
    assert seating.down == ()


def test_a_silent_worker_is_given_up():
    roster = roster_of("a")
    struck = [roster.strike_silent() for _ in range(SILENT_BEATS + 1)]
    assert struck == [[]] * SILENT_BEATS + [["a"]]


def test_events_of_an_older_epoch_are_dropped():
    seats = {"voice": Seat(worker="a", epoch=2)}
    ids = ["voice/1/9", "voice/2/1", "voice/3/1", "door/1/1", "voice/x"]
    assert [i for i in ids if is_superseded(Transcript(id=i, text=""), seats)] == ["voice/1/9"]
