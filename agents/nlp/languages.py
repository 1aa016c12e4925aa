"""A kiosk's knowledge in each of its languages, and which of them a turn is in."""

import re
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import replace as changed
from datetime import datetime

from msgspec.structs import replace

from agents.nlp.dialogue import Context
from agents.nlp.language.identifying import Identifier
from agents.nlp.language.lexicon import holds, plain, says
from agents.nlp.matching.knowledge import Knowledge
from agents.nlp.turns.labels import bare_label
from agents.nlp.turns.proposals import propose
from agents.nlp.turns.revisions import Draft
from bus.events import Label, Proposal, Reply, Transcript
from languages.prose import sentences

_HEARD_AS = 0.5  # The least chance, by the sound, of the language that a transcript was read in.


class Languages:
    def __init__(
        self,
        known: Sequence[Knowledge],
        identifier: Identifier | None = None,
        whole: "Future[Languages] | None" = None,
    ) -> None:
        """The first is the default. With several there is an `identifier`.

        While the further languages are being loaded, `whole` is the promise of them all.
        """
        self._whole = whole
        self.default = known[0]
        self.known = {each.content.language: each for each in known}
        self.identifier = identifier

    def is_loading(self, language: str) -> bool:
        return self._whole is not None and language not in ("", *self.known)

    def of(self, language: str) -> Knowledge:
        return self.known.get(language, self.default)

    def propose(
        self, draft: Draft, context: Context, now: datetime, *, use_model: bool = True
    ) -> Proposal:
        if self.identifier is None:
            return propose(draft, context, self.default, now, use_model=use_model)
        if self._whole and not self._is_surely_default(draft, context):
            return self._whole.result().propose(draft, context, now, use_model=use_model)
        current = self.of(context.language)
        knowledge = self.of(self._language(draft, current))
        if knowledge is not current:
            context = changed(context, topic=None)
        proposal = propose(draft, context, knowledge, now, use_model=use_model)
        if context.pending and knowledge is not current and not proposal.reply.urgent:
            is_request = proposal.sure and proposal.reply.level not in (None, "handoff")
            if not is_request or proposal.steps[0].startswith("call"):  # It may be a name.
                knowledge = current
                proposal = propose(draft, context, current, now, use_model=use_model)
        if proposal.label == "request" and proposal.reply.level == "handoff":
            proposal = replace(proposal, label=self._label_elsewhere(plain(draft.text), context))
        asking = proposal.question_back
        return replace(
            proposal,
            language=knowledge.content.language,
            reply=self.marked(proposal.reply, knowledge),
            question_back=asking and self.marked(asking, knowledge),
        )

    def marked(self, reply: Reply, knowledge: Knowledge) -> Reply:
        """With its language, and an apology before whatever is in the default one instead."""
        if self.identifier is None or reply.language:
            return reply
        text, content = reply.text, knowledge.content
        pieces = [piece for piece in reply.untranslated if piece in text]
        if content.written_in and reply.level == "documents":
            pieces += (
                each for card in reply.cards for each in sentences(card.text) if each in text
            )
        elif content.written_in and (reply.pending or knowledge.skills.keys() & reply.answers):
            pieces += self._in_default(text, knowledge)
        # A name inside a table's sentence needs the other voice, but no apology.
        excused = [each for each in pieces if reply.level != "table" or each[-1] in ".!?"]
        if excused and not (reply.asks or reply.pending):
            at = min(map(text.index, excused))
            text = f"{text[:at]}{knowledge.phrases['untranslated']} {text[at:]}"
        options = (
            replace(each, reply=self.marked(each.reply, knowledge)) for each in reply.options
        )
        return replace(
            reply,
            text=text,
            language=content.language,
            untranslated=tuple(dict.fromkeys(pieces)),
            options=tuple(options),
        )

    def _is_surely_default(self, draft: Draft, context: Context) -> bool:
        assert self.identifier
        text, default = draft.added or draft.text, self.default
        words = plain(text)
        return not self.is_loading(context.language) and (
            _is_bare(words, default)
            or _knows(default, words, default)
            or self.identifier.is_clearly(text, default.content.language)
        )

    def _in_default(self, text: str, knowledge: Knowledge) -> list[str]:
        """A skill is told the language, but may know only its own."""
        assert self.identifier
        own, default = knowledge.content.language, knowledge.content.written_in
        return [each for each in sentences(text) if self.identifier.language(each, own) == default]

    def _language(self, draft: Draft, current: Knowledge) -> str:
        assert self.identifier
        text, likely = draft.added or draft.text, current.content.language
        words = plain(text)
        if _is_bare(words, current) or (words in current.owners and current is self.default):
            return likely
        if written := self._written_in(words, current):
            return written
        heard = [each for each in draft.causes if isinstance(each, Transcript)]
        for transcript in heard[-1:] if self.identifier.can_tell(text) else ():
            if transcript.language in self.known and transcript.language_chance >= _HEARD_AS:
                likely = transcript.language
        found = self.identifier.language(text, likely)
        return current.content.language if _is_bare(words, self.of(found)) else found

    def _written_in(self, words: str, current: Knowledge) -> str:
        """The one language that knows these very words, as it may a lone "Bonjour" or "Hilfe"."""
        if _knows(current, words, self.default):
            return current.content.language
        found = [code for code, each in self.known.items() if _knows(each, words, self.default)]
        is_shared = " " not in words and current.vocabulary.holders(words or " ")
        return found[0] if len(found) == 1 and not is_shared else ""

    def _label_elsewhere(self, words: str, context: Context) -> Label:
        """A lone "oui" changes no language, but is still a yes."""
        lexicons = (each.lexicon for each in self.known.values())
        labels = {bare_label(words, each, awaits_yes=context.awaits_yes) for each in lexicons}
        labels &= {"yes", "no", "stop"}
        return labels.pop() if len(labels) == 1 else "request"


def _is_bare(words: str, knowledge: Knowledge) -> bool:
    label = bare_label(words, knowledge.lexicon, awaits_yes=True)
    return label in ("yes", "no", "stop", "backchannel") or not re.search(r"[^\W\d]", words)


def _knows(knowledge: Knowledge, words: str, default: Knowledge) -> bool:
    lexicon = knowledge.lexicon
    is_example = words in knowledge.owners and (knowledge is default or words not in default.owners)
    is_alarm = len(words.split()) < 3 and holds(lexicon.alarm, words)
    return is_example or is_alarm or says(lexicon.greeting, words)
