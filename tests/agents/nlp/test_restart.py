"""A restarted nlp serves the default language while it loads the others."""

from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest

from agents.nlp.dialogue import Context
from agents.nlp.language.identifying import Identifier
from agents.nlp.turns.revisions import Draft
from avatar.factories import nlp
from avatar.kiosk.content import folder_cache, read_whole_content
from avatar.kiosk.folder import open_kiosk
from bus.core import Job, Tick, Timer
from bus.events import Decision, Reply, TypedText

ENGLISH = ("Where are the toilets?", "Could you tell me where the elevator is?", "Yes")
OTHERS = ("Où sont les toilettes ?", "Bonjour", "Hilfe", "oui", "¿Cuánto cuesta la entrada?")


def test_a_turn_in_another_language_waits_and_no_answer_differs(runtime):
    kiosk = open_kiosk()
    content = read_whole_content(kiosk, folder_cache(kiosk.folder, runtime))
    agent, load_rest = nlp.load_first(kiosk, runtime, content)
    early, core = agent.languages, agent.open()

    def propose(languages, text):
        draft = Draft(text, (TypedText(text=text),), typed=True)
        return languages.propose(draft, Context(), datetime(2027, 3, 2, 12))

    think = Decision(
        rule="r", action="think", channel="speech", language="fr", reply=Reply(deferred="x")
    )
    with ThreadPoolExecutor(len(OTHERS)) as pool:
        waiting = [pool.submit(propose, early, text) for text in OTHERS]
        try:
            at_once = [propose(early, text) for text in ENGLISH]
            assert [type(each) for each in core.handle(think, 1)] == [Timer]
            assert not any(each.done() for each in waiting)
        finally:
            load_rest()
    proposals = [*at_once, *(each.result() for each in waiting)]
    assert proposals == [propose(agent.languages, text) for text in (*ENGLISH, *OTHERS)]
    assert [type(each) for each in core.handle(Tick("think"), 101)] == [Job]

    uncached = Identifier(content.languages)
    for text in (*ENGLISH, *OTHERS):
        assert early.identifier._scores(text.split()) == pytest.approx(
            uncached._scores(text.split()), abs=1e-4
        )
