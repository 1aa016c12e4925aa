"""Every explanation, held against the journal of seeded random visits."""

import random
import re

import pytest
from msgspec.structs import replace

from arbitrator.evaluator import Evaluator
from arbitrator.matrix import Range, holds
from avatar.research.decisions import DecisionReplay, recorded_policy
from avatar.research.recording import Recording
from avatar.research.stand_in import UNKNOWN_ANSWER
from avatar.research.utterances import Sayings
from avatar.research.wording import SIMULATED, describe
from avatar.telemetry.turns import find_turns
from bus.events import (
    Answer,
    Card,
    Decision,
    Event,
    Gesture,
    JournalEntry,
    Playback,
    Proposal,
    Reply,
    from_fields,
)
from tests.arbitrator.scene import OFFER, SKILL
from tests.research.scripted import CLOSING, Scene, record

REPLIES = {
    "hours (intent)": CLOSING,
    "from the documents": Reply(
        text="It opened in 1902.", level="documents", cards=(Card(id="d"),)
    ),
    "from a table (prices)": Reply(text="It costs nine.", level="table", answers=("prices",)),
    "no answer (handoff)": Reply(text="I do not know.", level="handoff"),
    "to be worked out from the language model": Reply(deferred="why", level="llm"),
    "to be worked out from tickets": SKILL,
    "a set phrase": OFFER,
}
CLAUSE = Reply(text="Perhaps so.", level="llm")


def random_visit(seed):
    chance, events = random.Random(seed), []
    scene = Scene(events.append).arrives()
    for _ in range(30):
        if chance.random() < 0.6:
            scene.asks("Some words", chance.choice(list(REPLIES.values()))).wait(700)
        else:
            name = chance.choice(("open_palm", "thumbs_up", "wave", "shake"))
            scene.publish(Gesture(gesture=name, confidence=chance.choice((0.599, 0.9))), "vision")
        think = next((e for e in reversed(events) if getattr(e, "utterance", 0)), None)
        if isinstance(think, Decision) and think.action == "think":
            for last in (False, True):
                answer = Answer(utterance=think.utterance, reply=CLAUSE, last=last)
                scene.wait(200).publish(answer.because(think), "nlp")
        scene.wait(chance.choice((0, 400, 5000)))
    scene.leaves()
    return events


@pytest.fixture(scope="module", params=range(4))
def visit(request, tmp_path_factory):
    return Recording(record(tmp_path_factory.mktemp("visit"), random_visit(request.param))[0])


def words_of(value):
    return str(value).lower() if isinstance(value, bool) else str(value)


def check_reason(rival, rules, winner, context, journal):
    rule = rules[rival.rule]
    assert set(rival.events) <= journal.keys()
    if found := re.fullmatch(r"needs (\w+) to be (.+), but it was (.+)", rival.reason):
        name, needed, was = found.groups()
        condition = rule.states if name == "state" else rule.context[name]
        assert was == words_of(context[name]) and not holds(condition, context[name])
        if isinstance(condition, Range):
            bounds = {"at least": condition.at_least, "below": condition.below}
            assert needed.split(" and ") == [f"{k} {v}" for k, v in bounds.items() if v is not None]
        else:
            options = condition if isinstance(condition, tuple) else (condition,)
            assert needed.split(" or ") == list(map(words_of, options))
    elif found := re.fullmatch(r"outranked by (\w+): (\d+) against (\d+)", rival.reason):
        assert found.groups() == (winner, str(rules[winner].priority), str(rule.priority))
        assert rules[winner].priority > rule.priority
    elif found := re.fullmatch(r"weak: confidence (\S+) is below (\S+)", rival.reason):
        assert float(found[1]) < float(found[2]) == rule.min_confidence
        assert any(abs(journal[e].confidence - float(found[1])) <= 0.005 for e in rival.events)
    elif found := re.fullmatch(r"tied with (\w+), whose name comes first", rival.reason):
        assert found[1] == winner < rival.rule and rules[winner].priority == rule.priority
    else:  # An obstacle, which only a rule that would have won can meet.
        assert winner is None or rule.priority >= rules[winner].priority
    return rival.reason.split()[0]


def test_each_decision_names_the_rivals_of_its_win_and_true_reasons(visit, monkeypatch):
    rules, judge = recorded_policy(visit).matrix.rules, Evaluator.judge
    journal, contests, kinds = {}, [], set()

    def watched(self, cue, channels, recent, context, obstacle):
        outcome = judge(self, cue, channels, recent, context, obstacle)
        contests.extend((contest, context) for contest in outcome.values())
        return outcome

    monkeypatch.setattr(Evaluator, "judge", watched)
    begun_by = {}
    for event in DecisionReplay(visit):
        if isinstance(event, JournalEntry) and event.event:
            journal[event.event["id"]] = from_fields(event.event)
        if not (isinstance(event, Decision) and event.rule in rules):
            continue
        assert set(event.causes) <= journal.keys()
        cause = journal[event.causes[0]] if event.causes else None
        if isinstance(cause, Answer):
            win = begun_by[cause.utterance]
        else:
            win = next(
                contest
                for contest, _ in reversed(contests)
                if contest.winner and contest.winner[0] == event.rule
                if contest.winner.causes == event.causes
            )
        if event.action == "think":
            begun_by[event.utterance] = win
        assert list(event.rivals) == win.rivals
    for contest, context in contests:
        winner = contest.winner and contest.winner.name
        kinds |= {check_reason(each, rules, winner, context, journal) for each in contest.rivals}
    assert {"needs", "weak:"} <= kinds and begun_by


def test_each_reply_is_told_by_where_it_came_from_and_each_playback_by_its_words(visit):
    events, sayings = list(DecisionReplay(visit)), Sayings()
    decisions = {event.id: event for event in events if isinstance(event, Decision)}
    for event, saying in [(event, sayings.follow(event)) for event in events]:
        if isinstance(event, Proposal):
            assert REPLIES[describe(event).partition(": ")[2]] == event.reply
        elif isinstance(event, Answer):
            assert describe(event) == 'worked out "Perhaps so.": from the language model'
        elif isinstance(event, Playback):
            assert saying.words and saying.words.startswith(event.text)
            say = decisions[saying.said_by]
            assert (say.action, say.utterance) == ("say", event.utterance)


def under(visit, *disabled, **changed):
    policy = recorded_policy(visit)
    rules = policy.matrix.rules | {
        name: replace(policy.matrix.rules[name], **changes)
        for name, changes in ({name: {"enabled": False} for name in disabled} | changed).items()
    }
    other = type(policy)(replace(policy.matrix, rules=rules), policy.settings, policy.phrases)
    return list(DecisionReplay(visit, other))


@pytest.mark.parametrize(
    "rule", ["greet_on_arrival", "pause_for_voice", "stop_on_palm", "yes_by_thumb", "greet_on_wave"]
)
def test_under_other_rules_every_report_follows_from_that_avatars_decisions(visit, rule):
    events = [item for item in under(visit, rule) if isinstance(item, Event)]
    decisions, steered, ended = {}, {}, set()
    needs = {"started": "say", "paused": "pause", "resumed": "resume", "stopped": "stop"}
    for event in events:
        if isinstance(event, Decision):
            decisions[event.id] = event
            steered.setdefault(event.utterance, []).append(event.action)
            assert event.utterance not in ended or event.action == "stop"
        elif isinstance(event, Playback):
            assert needs.get(event.status, "say") in steered[event.utterance]
            assert event.utterance not in ended
            if event.status in ("finished", "stopped"):
                ended.add(event.utterance)
        elif isinstance(event, Answer):
            think = decisions[event.causes[0]]
            assert (think.action, think.utterance) == ("think", event.utterance)
    said = {number for number, actions in steered.items() if "say" in actions}
    assert said - ended <= {max(said)}  # The file may end before a reply that it never had.


def test_without_the_greeting_nothing_else_changes(visit):
    items = under(visit, "greet_on_arrival")
    changes = [item for item in items if not isinstance(item, Event)]
    greeting, *replies = find_turns(visit.events())
    over_ms = replies[0].start_ms
    assert [one.action for each in changes for one in each.replayed if one.utterance] == []
    assert [one for each in changes for one in each.recorded if one.utterance] == [greeting.commit]
    assert all(one.action == "express" for c in changes if c.at_ms > over_ms for one in c.recorded)
    turns = find_turns(item for item in items if isinstance(item, Event))
    assert [turn.reply_ms for turn in turns] == [turn.reply_ms for turn in replies]


def test_an_added_utterance_is_simulated_and_a_missing_answer_is_no_failure(tmp_path):
    events = []
    scene = Scene(events.append).arrives().asks("Tickets?", SKILL).wait(1000)
    scene.publish(Answer(utterance=2, reply=CLOSING), "nlp")
    scene.wait(6000).gestures("thumbs_up").wait(9000).asks().wait(6000).leaves()
    visit = Recording(*record(tmp_path, events))
    thumb = ({"type": "vision.gesture", "gesture": "thumbs_up"},)
    items = under(visit, greet_on_wave={"cues": thumb})
    changes = [item for item in items if not isinstance(item, Event)]
    assert [one.action for each in changes for one in each.replayed if one.utterance] == ["say"]
    assert [one for each in changes for one in each.recorded if one.utterance] == []
    simulated = [item for item in items if getattr(item, "source", "") == SIMULATED]
    assert [report.status for report in simulated] == ["started", "finished"]

    events.clear()
    Scene(events.append).arrives().gestures("wave").wait(500).asks("?", SKILL).wait(60_000)
    (tmp_path / "late").mkdir()
    slow = {"cues": ({"type": "turn"},), "context": {}, "for_ms": 900}
    items = under(Recording(*record(tmp_path / "late", events)), words_wait_for_voice=slow)
    said = [item.reply.text for item in items if getattr(item, "action", "") == "say"]
    assert said[-1] == UNKNOWN_ANSWER
