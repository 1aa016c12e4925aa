"""Cuts the kiosk's documents/ into passages short enough to say."""

import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

from agents.nlp.language.prose import sentences, without_markup
from agents.nlp.matching.cache import Cache
from agents.nlp.matching.passages import Passage
from agents.nlp.matching.tables import Table
from avatar.errors import InputError
from avatar.kiosk.table import MAX_FILE_BYTES, read_text
from models.store import file_sha256

SUFFIXES = (".md", ".markdown", ".txt", ".pdf")
_PASSAGE_CHARS = 400  # About 25 s of speech, and within what the embedding model reads.
_MIN_PARAGRAPH_CHARS = 40  # A shorter one is a caption or a lead-in to the next.
_MAX_PASSAGES = 20_000
_PAGE_BREAK = "\f"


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
        pdfs = {file_sha256(file): file for file in files if _is_pdf(file)}
        texts = cache.values("pdf", list(pdfs), lambda key: _pdf_text(pdfs[key]))
        passages = [each for file in files if not _is_pdf(file) for each in _of_text(file)]
    except OSError as error:
        raise InputError(f"{error.filename} cannot be read ({error.strerror}).") from error
    for file, text in zip(pdfs.values(), texts, strict=True):
        for number, page in enumerate(text.decode().split(_PAGE_BREAK), 1):
            passages += _passages(f"{_title(file)}, p. {number}", page)
    if len(passages) > _MAX_PASSAGES:
        raise InputError(f"{folder / 'documents'} has over {_MAX_PASSAGES} passages. Remove some.")
    return tuple(passages), ()


def _is_pdf(file: Path) -> bool:
    return file.suffix.lower() == ".pdf"


def _title(file: Path) -> str:
    return re.sub(r"[\s_-]+", " ", file.stem)


def _of_text(file: Path) -> Iterator[Passage]:
    return _passages(_title(file), read_text(file))


def _pdf_text(file: Path) -> bytes:
    import pypdf

    try:
        pages = [page.extract_text() for page in pypdf.PdfReader(file).pages]
    except Exception as error:  # A damaged file raises all kinds from inside pypdf.
        raise InputError(f"{file} cannot be read as a PDF ({error}). Save it again.") from error
    if not any(map(str.strip, pages)):
        raise InputError(
            f"{file} holds no text, only pictures. Save it with its text, or remove it."
        )
    return _PAGE_BREAK.join(pages).encode(errors="replace")


def _passages(source: str, text: str) -> Iterator[Passage]:
    heading = ""
    for index, section in enumerate(re.split(r"^#+[ \t]+(.*)$", text, flags=re.MULTILINE)):
        if index % 2:
            heading = without_markup(section)
        else:
            for paragraph in _paragraphs(section):
                yield from (Passage(source, heading, piece) for piece in _pieces(paragraph))


def _paragraphs(section: str) -> Iterator[str]:
    paragraph = ""
    for block in re.split(r"\n[ \t]*\n", section):
        paragraph = f"{paragraph} {without_markup(block)}".strip()
        if len(paragraph) >= _MIN_PARAGRAPH_CHARS:
            yield paragraph
            paragraph = ""
    if paragraph:
        yield paragraph


def _pieces(paragraph: str) -> list[str]:
    """Whole sentences, unless one alone is too long."""
    if len(paragraph) <= _PASSAGE_CHARS:
        return [paragraph]
    pieces: list[str] = []
    for sentence in sentences(paragraph):
        if pieces and len(pieces[-1]) + len(sentence) < _PASSAGE_CHARS:
            pieces[-1] += f" {sentence}"
        else:
            pieces += textwrap.wrap(sentence, _PASSAGE_CHARS)
    return pieces
