"""The nlp agent, from the kiosk's sheet, skills and documents."""

import logging
import os
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache as once
from functools import partial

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
    if content:  # A running kiosk. A single command starts the skills' process if it needs it.
        _warm_skills(content)
    content = content or read_whole_content(kiosk, folder_cache(kiosk.folder, runtime))
    agent, load_rest = _in_stages(kiosk, runtime, content)
    load_rest()
    return agent


def load_first(
    kiosk: Kiosk, runtime: Runtime, content: Content
) -> tuple[NlpAgent, Callable[[], None]]:
    """The default language. A turn that may be in another waits for the rest."""
    _warm_skills(content)
    return _in_stages(kiosk, runtime, content)


def _in_stages(
    kiosk: Kiosk, runtime: Runtime, content: Content
) -> tuple[NlpAgent, Callable[[], None]]:
    _warn_of_missing_keys(kiosk)
    cache, wanted = folder_cache(kiosk.folder, runtime), _embedding_models(kiosk)
    embedder = once(partial(_embedder, runtime=runtime))
    default, *further = wanted
    has_reranker = embedder(wanted[default]) and RERANKER in models(kiosk)
    reranker = Reranker(runtime) if has_reranker else None
    _load_if_needed(reranker, content)

    def know(code: str) -> Knowledge:
        return _knowledge(kiosk, content.translated(code), embedder(wanted[code]), cache, reranker)

    first = know(default)
    if not further:
        return NlpAgent(Languages([first])), lambda: None
    identifier = Identifier(content.languages, Cache(runtime.cache / "identifier"))
    whole: Future[Languages] = Future()
    agent = NlpAgent(Languages([first], identifier, whole))

    def load_rest() -> None:
        agent.languages = Languages([first, *map(know, further)], identifier)
        whole.set_result(agent.languages)

    return agent, load_rest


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
