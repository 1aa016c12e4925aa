"""What is said of a model's text, however the stream is cut into pieces."""

import pytest

from agents.nlp.responders.llm.script import Script
from agents.nlp.settings import NlpSettings


@pytest.mark.parametrize("size", [1, 3, 500])
@pytest.mark.parametrize(
    ("written", "performed"),
    [
        ("[happy] Hello there. [wave]Come **in**.", "<happy> Hello there. <wave> Come in."),
        ("Goodbye [Wave]. See you.[nod]", "Goodbye. <wave> See you. <nod>"),
        ("*smiles warmly* Welcome! (nods) It is open.", "<happy> Welcome! <nod> It is open."),
        ("Well, *sighs* it is shut. *adjusts her glasses* Sorry.", "Well, it is shut. Sorry."),
        ("*Hamlet* is *not* on (it ended). 2 * 3 is 6.", "Hamlet is not on (it ended). 2 3 is 6."),
        ("The *waves* are high.", "The waves are high."),
        ('One moment. {"name": "f", "arguments": {"a": "}. Hi"}} Done.', "One moment. Done."),
        ('<tool_call>\n{"name": "f"}\n</tool_call>Done.', "Done."),
        ('[TOOL_CALLS][{"name": "f"}] ```json\nnull\n``` Done.', "Done."),
        ("<think>They want. The hours.</think>At six.", "At six."),
        ("See [the map](https://example.org/a) [1].", "See the map."),
        ("Under <5 is free.", "Under <5 is free."),
    ],
)
def test_only_speech_is_spoken(written, performed, size):
    script, clauses = Script(NlpSettings().tags), []
    for at in range(0, len(written), size):
        script.add(written[at : at + size])
        clauses += script.clauses()
    shown = []
    for clause in clauses + script.rest(is_cut=False, has_spoken=True):
        words = clause.text.split()
        for act in reversed(clause.acts):
            words.insert(act.word, f"<{act.name}>")
        shown += words
    assert " ".join(shown) == performed
