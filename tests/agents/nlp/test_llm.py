"""Language models, against servers that the tests run."""

import asyncio

import pytest

from bus.events import Progress
from tests.agents.nlp.model_server import HANG, ModelServer, server_settings
from tests.clients import connect
from tests.live.engine import Engine

SHEET = "id,questions,answer\nhours,When do you close?,At six.\n"
GUIDE = "# Refunds\n\nUnused tickets can be refunded up to the day before the visit."
QUESTION = "Can unused tickets be refunded?"
ANSWER = ["**Yes**, they ", "can be refunded. Ask ", "a day ahead."]
PLAIN = "[nlp]\nllm_without_passages = true\n"
SKILLS = '''
from avatar.api import skill

@skill(examples=["Calculate my refund for three tickets"])
def refund_total(tickets: int) -> str:
    """Adds up a refund."""
    return f"That is {12 * tickets} pounds."

@skill(examples=["What will the weather be like?"])
def weather() -> str:
    """Tells the weather."""
    return "Fine."
'''
CALL = {"name": "refund_total", "arguments": '{"tickets": 2}'}


def texts(desk):
    return [reply.text for reply in desk.said() if reply.text]


def test_it_answers_from_the_passages_clause_by_clause(make_desk, monkeypatch):
    monkeypatch.setenv("TEST_KEY", "sesame")
    with ModelServer(ANSWER) as server:
        desk = make_desk(SHEET, server_settings(server.url), guide=GUIDE)
        desk.ask("When do you close?")
        desk.ask("Who won the match?")
        assert server.requests == []  # Neither to route, nor with no passage.
        assert desk.ask(QUESTION).level == "llm"
    assert texts(desk)[2:] == ["Yes, they can be refunded.", "Ask a day ahead."]
    system, *conversation = (message["content"] for message in server.requests[0]["messages"])
    assert "the day before the visit" in system
    assert conversation[:2] + conversation[-1:] == ["When do you close?", "At six.", QUESTION]
    assert server.keys == ["Bearer sesame"]
    done = desk.of(Progress)[-1]
    assert (done.stage, done.input_tokens, done.output_tokens) == ("done", 30, 7)


@pytest.mark.parametrize("fault", [429, 500, [HANG]])
def test_the_second_server_answers_when_the_first_fails(make_desk, fault):
    with ModelServer(fault) as first, ModelServer(ANSWER) as second:
        settings = server_settings(first.url, timeout_s=1) + server_settings(second.url)
        desk = make_desk(SHEET, settings, guide=GUIDE)
        assert [desk.ask(QUESTION).level for _ in range(2)] == ["llm", "llm"]
    assert (len(first.requests), len(second.requests)) == (1, 2)


def test_with_both_down_the_visitor_still_gets_a_reply(make_desk):
    with ModelServer(503) as first, ModelServer([HANG]) as second:
        settings = PLAIN + server_settings(first.url, second.url, timeout_s=0.3)
        desk = make_desk(SHEET, settings, guide=GUIDE)
        assert desk.ask(QUESTION).level == "documents"
        assert desk.ask("Who won the match?").level == "handoff"


@pytest.mark.parametrize("variable", ["HTTP_PROXY", "ALL_PROXY"])
@pytest.mark.parametrize("scheme", ["http", "socks5", "socks4"])
def test_no_proxy_gets_words_that_are_for_this_machine(make_desk, monkeypatch, variable, scheme):
    with ModelServer(ANSWER) as server, ModelServer(500) as proxy:
        monkeypatch.setenv(variable, f"{scheme}://127.0.0.1:{proxy.server_port}")
        desk = make_desk(SHEET, server_settings(server.url), guide=GUIDE)
        assert desk.ask(QUESTION).level == "llm"
    assert proxy.requests == []


def test_a_model_that_does_not_know_hands_over(make_desk):
    with ModelServer(["UNKNOWN"]) as server:
        desk = make_desk(SHEET, PLAIN + server_settings(server.url))
        assert desk.ask("Who won the match?").level == "handoff"


def test_it_is_offered_only_the_skills_that_bear_on_the_request(make_desk):
    with ModelServer([CALL], ["You get 24 pounds."]) as server:
        desk = make_desk(SHEET, server_settings(server.url), SKILLS, GUIDE)
        assert desk.ask(QUESTION).answers == ("refund_total",)
    assert [tool["function"]["name"] for tool in server.requests[0]["tools"]] == ["refund_total"]
    assert server.requests[1]["messages"][-1]["content"] == "That is 24 pounds."


def test_a_model_that_calls_tools_for_ever_gets_five_steps(make_desk):
    with ModelServer([CALL]) as server:
        desk = make_desk(SHEET, server_settings(server.url), SKILLS, GUIDE)
        assert desk.ask(QUESTION).level == "documents"
    assert len(server.requests) == 5


async def test_it_is_spoken_as_it_streams_and_cancelled_by_an_interruption(tmp_path):
    (tmp_path / "answers.csv").write_text(SHEET)
    with ModelServer(["It is a long story. And ", HANG]) as server:
        (tmp_path / "kiosk.toml").write_text(PLAIN + server_settings(server.url, timeout_s=100))
        with Engine(tmp_path) as engine:
            async with connect(engine.url, microphone=False) as client:
                await client.send("text", text="Who won the match?")
                start = await client.wait_for("speech.start", text="It is a long story.")
                await client.until(lambda: client.utterances[start["utterance"]].audible_at)
                assert not server.hung_up.is_set()
                await client.send("text", text="Stop")
                await client.wait_for("speech.stop")
                assert await asyncio.to_thread(server.hung_up.wait, 30)
    stages = [message["stage"] for message in client.messages if message["type"] == "progress"]
    assert stages == ["thinking", "routing", "text"]
