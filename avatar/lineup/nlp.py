"""The nlp agent, from the kiosk's sheet, skills and documents."""

import logging
import os

from msgspec.structs import replace

from agents.nlp.agent import NlpAgent
from agents.nlp.content import Content
from agents.nlp.matching.knowledge import Knowledge
from agents.nlp.responders.skills.host import hosts_of
from agents.nlp.settings import NlpSettings
from agents.nlp.warming import warmed
from avatar.kiosk.content import folder_cache, read_whole_content
from avatar.kiosk.folder import Kiosk
from models.embedding import Embedder, embedding_model
from models.reranking import RERANKER, Reranker
from models.runtime import Runtime
from models.store import Model, ModelError

log = logging.getLogger(__name__)


def models(kiosk: Kiosk) -> tuple[Model, ...]:
    """The reranker is fetched even with no documents, as they may be added with no network."""
    language = kiosk.settings.language
    return (embedding_model(language), *([RERANKER] if language == "en" else []))


def load(kiosk: Kiosk, runtime: Runtime, content: Content | None = None) -> NlpAgent:
    cache = folder_cache(kiosk.folder, runtime)
    if content:  # A running kiosk. A single command starts the skills' process if it needs it.
        _warm_skills(content)
    content = content or read_whole_content(kiosk, cache)
    _warn_of_missing_keys(kiosk)
    embedder = _embedder(kiosk, runtime)
    reranker = Reranker(runtime) if embedder and RERANKER in models(kiosk) else None
    _load_if_needed(reranker, content)
    return NlpAgent(warmed(Knowledge(content, _settings(kiosk), embedder, cache, reranker)))


def reload(agent: NlpAgent, kiosk: Kiosk, content: Content) -> None:
    old = agent.knowledge
    _warn_of_missing_keys(kiosk)
    _load_if_needed(old.reranker, content)
    new = Knowledge(content, _settings(kiosk), old.embedder, old.cache, old.reranker)
    _warm_skills(content)
    agent.learn(warmed(new))
    for host in hosts_of(old.skills.values()) - hosts_of(content.skills):
        host.retire()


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


def _embedder(kiosk: Kiosk, runtime: Runtime) -> Embedder | None:
    model = embedding_model(kiosk.settings.language)
    runtime.store.path(model)  # A model that was never fetched is the operator's to fetch.
    try:
        return Embedder(runtime, model)
    except ModelError as error:
        if runtime.device == "cuda":
            raise
        log.warning("%s Until then, answers are found by keywords only.", error)
        return None
