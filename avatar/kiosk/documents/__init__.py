"""Reads the kiosk's documents/ into paragraphs and tables."""

import re
from pathlib import Path

import msgspec

from agents.nlp.matching.cache import Cache
from agents.nlp.matching.passages import Passage
from agents.nlp.matching.tables import Table
from avatar.errors import InputError
from avatar.kiosk.documents import markup, pdf
from avatar.kiosk.documents.blocks import Block, passages_and_tables
from avatar.kiosk.table import MAX_FILE_BYTES
from models.store import file_sha256

_READERS = {
    ".md": markup.of_markdown,
    ".markdown": markup.of_markdown,
    ".txt": markup.of_markdown,
    ".pdf": pdf.of_pdf,
    ".docx": markup.of_docx,
    ".html": markup.of_html,
    ".htm": markup.of_html,
}
SUFFIXES = tuple(_READERS)
_MAX_CHARS = 8_000_000
_CACHE_NAME = "documents-2"  # A change to a reader takes a new number.


def document_files(folder: Path) -> list[Path]:
    """Of any kind, but for the hidden files and lock files that editors leave."""
    files = sorted((folder / "documents").rglob("*"))
    return [file for file in files if file.is_file() and not file.name.startswith((".", "~"))]


def read_documents(folder: Path, cache: Cache) -> tuple[tuple[Passage, ...], tuple[Table, ...]]:
    files = [file for file in document_files(folder) if file.suffix.lower() in SUFFIXES]
    try:
        for file in files:
            if file.stat().st_size > MAX_FILE_BYTES:
                raise InputError(f"{file} is over {MAX_FILE_BYTES >> 20} MB. Keep only its text.")
        by_key = {file_sha256(file) + file.suffix: file for file in files}
        encoded = cache.values(_CACHE_NAME, list(by_key), lambda key: _encoded(by_key[key]))
    except OSError as error:
        raise InputError(f"{error.filename} cannot be read ({error.strerror}).") from error
    documents = [msgspec.msgpack.decode(each, type=list[Block]) for each in encoded]
    if sum(len(block.text) for blocks in documents for block in blocks) > _MAX_CHARS:
        raise InputError(f"{folder / 'documents'} has over {_MAX_CHARS:,} characters. Remove some.")
    found = [
        each
        for file, blocks in zip(by_key.values(), documents, strict=True)
        for each in passages_and_tables(re.sub(r"[\s_-]+", " ", file.stem), blocks)
    ]
    passages = tuple(each for each in found if isinstance(each, Passage))
    return passages, tuple(each for each in found if isinstance(each, Table))


def _encoded(file: Path) -> bytes:
    return msgspec.msgpack.encode(_READERS[file.suffix.lower()](file))
