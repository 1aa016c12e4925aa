"""What `avatar check` finds in a kiosk. A fault in one file does not hide those in another."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import combinations
from pathlib import Path

from agents.nlp.content import Content
from agents.nlp.language.lexicon import plain
from agents.nlp.matching.knowledge import Knowledge
from arbitrator.matrix import Matrix
from avatar.errors import InputError
from avatar.factories import agent_names, kiosk_models
from avatar.factories.fetching import fetch_models
from avatar.factories.voices import voice_warnings
from avatar.kiosk.avatar_model import look_warnings
from avatar.kiosk.content import folder_cache, kiosk_sheet
from avatar.kiosk.documents import SUFFIXES, document_files, read_documents
from avatar.kiosk.folder import Kiosk, open_kiosk
from avatar.kiosk.matrix import kiosk_matrix, matrix_warnings
from avatar.kiosk.packs import pack_warnings
from avatar.kiosk.phrases import kiosk_phrases
from avatar.kiosk.settings import Settings
from avatar.kiosk.sheet import link_faults, sheet_files
from avatar.kiosk.skills import read_skills
from avatar.kiosk.tables import read_table_file, table_files, table_warnings
from avatar.kiosk.translations import translation_warnings
from models.embedding import Embedder, embedding_model
from models.runtime import Runtime
from models.store import ModelError

_STRAY_LEAD = 0.2  # Of cosine. Sound sheets have examples that lean less than this to a neighbour.


class Review:
    """Raises `InputError` only if the folder is no kiosk at all."""

    def __init__(self, folder: Path | None) -> None:
        self.faults: list[str] = []
        self.warnings: list[str] = []
        self.matrix: Matrix | None = None
        self._runtime = Runtime(device="cpu")
        self._places: dict[str, str] = {}  # Of rows, by id.
        self._kiosk = kiosk = self._open(folder)
        if kiosk.settings.nlp.mode == "kiosk" and not self.faults:
            sheet_files(kiosk.folder)
        self._cache = folder_cache(kiosk.folder, self._runtime)
        self.content = Content(kiosk.name, kiosk.settings.language, {}, ())
        steps = (
            self._settings, self._skills_and_sheet, self._documents, self._tables,
            self._translations, self._examples, self._look, self._matrix,
        )  # fmt: skip
        for step in steps:
            with self._noting():
                step()

    @contextmanager
    def _noting(self) -> Iterator[None]:
        try:
            yield
        except (InputError, ModelError) as error:
            if str(error) not in self.faults:
                self.faults.append(str(error))

    def _open(self, folder: Path | None) -> Kiosk:
        if folder is None or not folder.is_dir():
            return open_kiosk(folder)
        with self._noting():
            return open_kiosk(folder)
        return Kiosk.at(folder.resolve(), Settings())

    def _settings(self) -> None:
        kiosk = self._kiosk
        for server in kiosk.settings.nlp.llm:
            if server.key_env and not os.environ.get(server.key_env):
                self.warnings.append(
                    f'{kiosk.folder / "kiosk.toml"}: the variable that "key_env" names for '
                    f'"{server.model}" is not set. Set it where the kiosk runs.'
                )
        for tools in kiosk.settings.nlp.mcp:
            place = f"{kiosk.folder / 'kiosk.toml'}, [[nlp.mcp]]"
            for name in filter(None, (tools.key_env, *tools.env)):
                if not os.environ.get(name):
                    self.warnings.append(
                        f"{place}: a variable that it names is unset. Set it where the kiosk runs."
                    )
            for program in tools.command[:1]:
                if not (shutil.which(program) or shutil.which(kiosk.folder / tools.cwd / program)):
                    self.warnings.append(
                        f'{place}: "{program}" is not found. Install it, or give its whole path.'
                    )
        if not self.faults:  # Or else the kiosk's languages are not known.
            packs = [kiosk.pack(language) for language in kiosk.settings.languages]
            self.warnings += pack_warnings(kiosk.folder, packs)
        kiosk_phrases(kiosk)
        kiosk_models(kiosk, agent_names(kiosk))  # Refuses a voice or an agent that there is not.
        if not self.faults:
            self.warnings += voice_warnings(kiosk, self._runtime.store)

    def _skills_and_sheet(self) -> None:
        skills = None
        with self._noting():
            skills = read_skills(self._kiosk.folder)
        sheet = kiosk_sheet(self._kiosk)
        self.faults += sheet.faults
        self.warnings += sheet.warnings
        if skills is not None:
            self.faults += link_faults(sheet, [skill.id for skill in skills])
        self._places = sheet.places
        self.content = replace(self.content, rows=(*sheet.rows.values(),), skills=skills or ())

    def _documents(self) -> None:
        for file in document_files(self._kiosk.folder):
            if file.suffix.lower() not in SUFFIXES:
                self.warnings.append(
                    f"{file} is not read. Save it as one of {', '.join(SUFFIXES)}."
                )
        passages, tables = read_documents(self._kiosk.folder, self._cache)
        self.content = replace(self.content, passages=passages, tables=tables)

    def _tables(self) -> None:
        tables = list(self.content.tables)
        for file in table_files(self._kiosk):
            with self._noting():
                tables += read_table_file(file, self._kiosk)
        self.warnings += table_warnings(self._kiosk, tables)
        self.content = replace(self.content, tables=tuple(tables))

    def _translations(self) -> None:
        self.warnings += translation_warnings(self._kiosk, self.content)

    def _examples(self) -> None:
        if self._kiosk.settings.nlp.mode != "kiosk":
            return
        content, settings = replace(self.content, passages=(), tables=()), self._kiosk.settings.nlp
        knowledge = Knowledge(content, settings, self._embedder(), self._cache)
        shared = set()
        for words, owners in knowledge.owners.items():
            for first, second in combinations(owners[:3], 2):
                if _are_rivals(knowledge, first, second):
                    shared.add(words)
                    self.faults.append(
                        f'{self._place(second)}: "{second}" is confused with "{first}", as both '
                        f'have the example "{_example(knowledge, second, words)}". Keep it in one.'
                    )
        for own, text, other in knowledge.intents.strays(_STRAY_LEAD) if knowledge.intents else ():
            is_its_own = text in knowledge.examples[own] and plain(text) not in shared
            if is_its_own and _are_rivals(knowledge, own, other):
                self.warnings.append(
                    f'{self._place(own)}: "{own}" may be confused with "{other}", which its '
                    f'example "{text}" is more like. Move or reword it, or add more like it.'
                )

    def _embedder(self) -> Embedder | None:
        model = embedding_model(self._kiosk.settings.language)
        try:
            fetch_models([model], self._runtime.store)
            return Embedder(self._runtime, model)
        except ModelError as error:
            self.warnings.append(f"Examples were compared by their words only. {error}")
            return None

    def _place(self, answer: str) -> str:
        return self._places.get(answer, f"{self._kiosk.folder}, skills")

    def _look(self) -> None:
        self.warnings += look_warnings(self._kiosk)

    def _matrix(self) -> None:
        self.matrix = kiosk_matrix(self._kiosk)
        self.warnings += (f"matrix.toml: {each}" for each in matrix_warnings(self.matrix))


def _are_rivals(knowledge: Knowledge, first: str, second: str) -> bool:
    """A dated row is meant to stand in for a lasting one, or for one of another season."""
    one, other = knowledge.dated.get(first), knowledge.dated.get(second)
    if one and other:
        return one.valid_from <= other.valid_until and other.valid_from <= one.valid_until
    return not (one or other)


def _example(knowledge: Knowledge, answer: str, words: str) -> str:
    return next(text for text in knowledge.examples[answer] if plain(text) == words)
