"""The nlp agent, from the kiosk's sheet, skills and documents."""

import logging
import os

from msgspec.structs import replace

from agents.nlp.agent import NlpAgent
from agents.nlp.content import Content
from agents.nlp.language.identifying import Identifier
from agents.nlp.languages import Languages
from agents.nlp.matching.cache import Cache
from agents.nlp.matching.knowledge import Knowledge
from agents.nlp.responders.skills.host import hosts_of
from agents.nlp.settings import NlpSettings
from agents.nlp.warming import warmed
from avatar.kiosk.content import folder_cache, read_whole_content
from avatar.kiosk.folder import Kiosk
from models.embedding import MULTILINGUAL, Embedder, embedding_model
from models.reranking import RERANKER, Reranker
from models.runtime import Runtime
from models.store import Model, ModelError

log = logging.getLogger(__name__)


def models(kiosk: Kiosk) -> tuple[Model, ...]:
    """The reranker is fetched even with no documents, as they may be added with no network."""
    embedders = dict.fromkeys(_embedding_models(kiosk).values())
    return (*embedders, *([RERANKER] if kiosk.settings.language == "en" else []))


def load(kiosk: Kiosk, runtime: Runtime, content: Content | None = None) -> NlpAgent:
    cache = folder_cache(kiosk.folder, runtime)
    if content:  # A running kiosk. A single command starts the skills' process if it needs it.
        _warm_skills(content)
    content = content or read_whole_content(kiosk, cache)
    _warn_of_missing_keys(kiosk)
    wanted = _embedding_models(kiosk)
    embedders = {model: _embedder(model, runtime) for model in dict.fromkeys(wanted.values())}
    has_reranker = all(embedders.values()) and RERANKER in models(kiosk)
    reranker = Reranker(runtime) if has_reranker else None
    _load_if_needed(reranker, content)
    known = [
        _knowledge(kiosk, content.translated(language), embedders[model], cache, reranker)
        for language, model in wanted.items()
    ]
    return NlpAgent(Languages(known, Identifier(content.languages) if known[1:] else None))


def reload(agent: NlpAgent, kiosk: Kiosk, content: Content) -> None:
    old, languages = agent.knowledge, agent.languages
    _warn_of_missing_keys(kiosk)
    _load_if_needed(old.reranker, content)
    known = [
        _knowledge(kiosk, content.translated(language), each.embedder, old.cache, old.reranker)
        for language, each in languages.known.items()
    ]
    _warm_skills(content)
    agent.learn(Languages(known, languages.identifier))
    for host in hosts_of(old.skills.values()) - hosts_of(content.skills):
        host.retire()


def _embedding_models(kiosk: Kiosk) -> dict[str, Model]:
    """By language. The English model is the better one, but only if the content is English too."""
    default = kiosk.settings.language
    return {
        language: embedding_model(default) if language == default else MULTILINGUAL
        for language in kiosk.settings.languages
    }


def _knowledge(
    kiosk: Kiosk,
    content: Content,
    embedder: Embedder | None,
    cache: Cache,
    reranker: Reranker | None,
) -> Knowledge:
    reranker = None if content.written_in else reranker  # It reads only English.
    return warmed(Knowledge(content, _settings(kiosk), embedder, cache, reranker))


def _warm_skills(content: Content) -> None:
    for host in hosts_of(content.skills):
        host.warm()


def _settings(kiosk: Kiosk) -> NlpSettings:
    nlp = kiosk.settings.nlp
    return replace(
        nlp, mcp=tuple(replace(each, cwd=str(kiosk.folder / each.cwd)) for each in nlp.mcp)
    )


def _load_if_needed(reranker: Reranker | None, content: Content) -> None:
    if reranker and content.passages and not reranker.is_loaded:
        try:
            reranker.load()
        except ModelError as error:
            log.warning("%s Until then, the documents answer fewer questions.", error)


def _warn_of_missing_keys(kiosk: Kiosk) -> None:
    for server in kiosk.settings.nlp.llm:
        if server.key_env and not os.environ.get(server.key_env):
            log.warning("The key of the language model %s is not in the environment.", server.model)


def _embedder(model: Model, runtime: Runtime) -> Embedder | None:
    runtime.store.path(model)  # A model that was never fetched is the operator's to fetch.
    try:
        return Embedder(runtime, model)
    except ModelError as error:
        log.warning("%s Until then, answers are found by keywords only.", error)
        return None
