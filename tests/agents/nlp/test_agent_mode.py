"""A language model that answers every turn, and the ways in which real ones misbehave."""

import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from avatar.api import Replayer
from avatar.commands.review import Review
from bus.events import Gesture, Introduction, Presence, StartOver
from tests.agents.nlp.model_server import CUT, HANG, ModelServer, server_settings
from tests.agents.nlp.test_llm import CALL, SKILLS, texts
from tests.clients import connect
from tests.live.engine import Engine, wait_until

AGENT = '[nlp]\nmode = "agent"\ninstructions = "You are a concierge."\n'
TOOL_SERVER = [sys.executable, str(Path(__file__).with_name("tool_server.py"))]
SORRY = "Sorry, I can't answer just now. Please ask a member of staff."


@pytest.fixture
def agent(make_desk):
    def make(server, more="", nlp="", **files):
        return make_desk("", AGENT + nlp + server_settings(server.url) + more, **files)

    return make


def roles(request):
    return [message["role"] for message in request["messages"]]


def test_it_gets_the_operators_prompt_the_context_the_sight_and_a_yes(agent):
    with ModelServer(["Shall I book it?"], ["The room is UNKNOWN."]) as server:
        desk = agent(server)
        desk.driver.publish(Introduction(context="Guest of room 12"))
        desk.ask("Is there a table?")
        desk.driver.publish(Presence(people=2))
        desk.driver.publish(Gesture(gesture="thumbs_up", end_ms=desk.driver.now_ms))
        assert desk.ask("Yes").text == "The room is UNKNOWN."
    system, *lines = (message["content"] for message in server.requests[1]["messages"])
    assert system.startswith("You are a concierge.") and "kiosk" not in system
    assert all(each in system for each in ("room 12", "2 people", "thumbs up"))
    assert lines == ["Is there a table?", "Shall I book it?", "Yes"]


def test_only_the_model_calls_skills_and_remembers_them_until_the_visit_ends(agent):
    with ModelServer([CALL], ["You get 24 pounds."]) as server:
        desk = agent(server, skills=SKILLS)
        assert desk.ask("What will the weather be like?").answers == ("refund_total",)
        desk.ask("Thank you")
        desk.driver.publish(StartOver())
        desk.wait(1000)
        desk.ask("Hello")
    assert len(server.requests[0]["tools"]) == 2
    assert roles(server.requests[2]) == ["system", "user", "assistant", "tool", "assistant", "user"]
    assert roles(server.requests[3]) == ["system", "user"]


def test_it_calls_mcp_tools_by_command_and_by_url(agent):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def is_up():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen([*TOOL_SERVER, str(port)]) as process:
        try:
            wait_until(is_up, "the MCP server")
            for way in (
                f'url = "http://127.0.0.1:{port}/mcp"',
                f"command = {json.dumps(TOOL_SERVER)}",
            ):
                call = {"name": "price", "arguments": '{"nights": 2}'}
                with ModelServer([call], ["It is 160."]) as server:
                    tools = f'[[nlp.mcp]]\ncommand = ["no-such-program"]\n[[nlp.mcp]]\n{way}\n'
                    agent(server, tools, "tool_deadline_s = 60\n").ask("What do two nights cost?")
                assert server.requests[1]["messages"][-1]["content"] == "160 pounds"
        finally:
            process.kill()


def test_agent_mode_needs_a_model(tmp_path):
    (tmp_path / "kiosk.toml").write_text(AGENT)
    assert "needs a [[nlp.llm]]" in Review(tmp_path).faults[0]


@pytest.mark.parametrize(
    ("replies", "said"),
    [
        ([500], [SORRY]),
        ([['{"name": "open_gate", "arguments": {}}']], [SORRY]),
        ([["They ask the hours. I know them. ", "</think>", "At six."]], ["At six."]),
        ([["We close at six. The garden clo", CUT]], ["We close at six."]),
        ([["We close at si", CUT]], ["We close at"]),
    ],
)
def test_what_a_model_gets_wrong_is_not_spoken(agent, replies, said):
    with ModelServer(*replies) as server:
        desk = agent(server)
        desk.ask("When do you close?")
    assert texts(desk) == said


def test_slow_reasoning_with_no_opening_tag_is_learnt_from_the_warm_up(agent):
    slow = ["They ask the hours. ", 0.5, "I know them. </th", "ink>At six."]
    with ModelServer(slow, warm_up=["Easy.</think>OK"]) as server:
        desk = agent(server)
        (nlp,) = desk.nlp.responders[1]._servers
        list(desk.nlp.chores())
        wait_until(lambda: not nlp.is_loading, "the warm-up")
        desk.ask("When do you close?")
    assert texts(desk) == ["At six."]


def test_a_long_winded_warm_up_ends_when_a_visitor_is_being_answered(agent):
    with ModelServer(["At six.", CUT], warm_up=["And so on. ", 0.02] * 5000) as server:
        desk = agent(server)
        (nlp,) = desk.nlp.responders[1]._servers
        list(desk.nlp.chores())
        assert nlp.is_loading
        desk.ask("When do you close?")
        wait_until(lambda: not nlp.is_loading, "the warm-up to end")
    assert not server.warmed.is_set()


def test_a_model_whose_ways_are_known_is_warmed_with_one_word(agent, monkeypatch):
    monkeypatch.setattr("agents.nlp.responders.llm.servers._WARM_S", 0)
    with ModelServer(["Hm. ", 0.4, "</think>At six."], warm_up=["Easy.</think>OK"]) as server:
        desk = agent(server)
        (nlp,) = desk.nlp.responders[1]._servers
        list(desk.nlp.chores())
        wait_until(lambda: not nlp.is_loading, "the first warm-up")
        server.warm_up = ["Let me think", HANG]
        nlp.warm_up()
        assert server.hung_up.wait(30)
        desk.ask("When do you close?")
    assert texts(desk) == ["At six."]


def test_reasoning_that_takes_all_the_tokens_gets_more(agent):
    with ModelServer(["<think>", "Let me see.", CUT], ["<think>So.</think>At six."]) as server:
        assert agent(server).ask("When do you close?").text == "At six."
    assert [request["max_tokens"] for request in server.requests] == [300, 2300]


def test_azure_gets_its_version_its_name_for_the_limit_and_extra_fields(make_desk, monkeypatch):
    monkeypatch.setenv("TEST_KEY", "sesame")
    with ModelServer("Use 'max_completion_tokens' instead.", ["At six."]) as server:
        settings = server_settings(f"{server.url}?api-version=2024-10-21") + "extra = { seed = 7 }"
        assert make_desk("", AGENT + settings).ask("When do you close?").text == "At six."
    assert server.paths[1] == "/v1/chat/completions?api-version=2024-10-21"
    sent = server.requests[1]
    assert (sent["max_completion_tokens"], sent["seed"], server.keys[1]) == (300, 7, "sesame")
    assert "max_tokens" not in sent


def test_a_cold_model_is_given_time_to_load(make_desk):
    with ModelServer(["Hello."], warm_up=[1.0, "OK"]) as server:
        desk = make_desk("", AGENT + server_settings(server.url, timeout_s=0.2))
        list(desk.nlp.chores())
        assert server.warmed.wait(30)


async def test_a_session_with_tools_tags_and_interruptions_is_its_own_and_verifies(tmp_path):
    door = {"name": "open_door", "arguments": '{"door": "north"}'}
    story = "Once upon a time there was a lighthouse at the end of a pier, where a keeper slept."
    replies = [door], ["[happy] It is open. [wave]"], [story], [HANG], ["Very well."]
    with ModelServer(*replies) as server:
        (tmp_path / "kiosk.toml").write_text(AGENT + server_settings(server.url, timeout_s=60))
        with Engine(tmp_path, "--record", tmp_path / "recordings") as engine:
            async with (
                connect(engine.url, microphone=False) as client,
                connect(engine.url, microphone=False) as other,
            ):
                await client.send("hello", context={"room": "Attic"}, tools=[{"name": "open_door"}])
                await client.send("text", text="Open the north door")
                call = await client.wait_for("tool.call", arguments={"door": "north"})
                await other.send("tool.result", id=call["id"], result="Jammed")
                await client.send("tool.result", id=call["id"], result="Unlocked")
                await client.wait_for("expression", name="happy")
                await client.wait_for("gesture", name="wave")
                await client.send("text", text="Tell me a story")
                start = await client.wait_for("speech.start")
                await client.until(lambda: len(client.utterances[start["utterance"]].pcm) > 60_000)
                await client.send("text", text="Who lived there?")
                heard = (await client.wait_for("speech.stop"))["heard"]
                await client.wait_for("progress", stage="routing")
                wait_until(lambda: len(server.requests) == 4, "the question")
                await client.ask("Never mind that")
                await other.ask("Hello")
            recordings = tmp_path / "recordings"
            (file,) = wait_until(lambda: list(recordings.glob(f"*{client.session}*")), "a file")
            wait_until(lambda: Replayer().open(file).failure() is None, "it to verify")
    assert server.warmed.is_set()
    system, *lines = (message["content"] for message in server.requests[4]["messages"])
    assert "Attic" in system and client.session in system
    assert lines[2] == "Unlocked" and "slept" not in heard
    assert lines[-2:] == [heard, "Who lived there?\nNever mind that"]
    assert server.requests[3]["messages"][-2]["content"] == heard
    others = server.requests[5]
    assert roles(others) == ["system", "user"]
    assert "tools" not in others and "Attic" not in str(others)
