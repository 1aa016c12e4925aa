"""The nlp agent, from the kiosk's sheet, skills and documents."""

import logging
import os
from dataclasses import replace

from agents.nlp.agent import NlpAgent
from agents.nlp.cache import Cache
from agents.nlp.content import Content
from agents.nlp.knowledge import Knowledge
from avatar.errors import InputError
from avatar.kiosk.content import kiosk_cache, read_content
from avatar.kiosk.documents import read_passages
from avatar.kiosk.folder import Kiosk
from avatar.kiosk.sheet import link_faults, read_sheet
from avatar.kiosk.skills import read_skills
from models.embedding import Embedder, embedding_model
from models.runtime import Runtime
from models.store import Model, ModelError

log = logging.getLogger(__name__)


def models(kiosk: Kiosk) -> tuple[Model, ...]:
    return (embedding_model(kiosk.settings.language),)


def load(kiosk: Kiosk, runtime: Runtime) -> NlpAgent:
    cache = kiosk_cache(kiosk, runtime)
    content = _whole_content(kiosk, cache)
    return NlpAgent(Knowledge(content, kiosk.settings.nlp, _embedder(kiosk, runtime), cache))


def reload(agent: NlpAgent, kiosk: Kiosk) -> None:
    old = agent.knowledge
    if kiosk.settings.language != old.content.language:
        raise InputError(
            f"{kiosk.folder / 'kiosk.toml'}: restart the kiosk to change its language."
        )
    content = _whole_content(kiosk, old.cache)
    agent.learn(Knowledge(content, kiosk.settings.nlp, old.embedder, old.cache))


def _whole_content(kiosk: Kiosk, cache: Cache) -> Content:
    content, skills = read_content(kiosk), read_skills(kiosk.folder)
    if skills or any(row.links for row in content.rows):
        for fault in link_faults(read_sheet(kiosk.folder), [skill.id for skill in skills]):
            raise InputError(fault)
    for server in kiosk.settings.nlp.llm:
        if server.key_env and not os.environ.get(server.key_env):
            log.warning("The key of the language model %s is not in the environment.", server.model)
    return replace(content, skills=skills, passages=read_passages(kiosk.folder, cache))


def _embedder(kiosk: Kiosk, runtime: Runtime) -> Embedder | None:
    (model,) = models(kiosk)
    runtime.store.path(model)  # A model that was never fetched is the operator's to fetch.
    try:
        return Embedder(runtime, model)
    except ModelError as error:
        if runtime.device == "cuda":
            raise
        log.warning("%s Until then, answers are found by keywords only.", error)
        return None
