"""What a kiosk lacks in its further languages."""

from collections.abc import Iterator

from agents.nlp.content import Content, Row
from agents.nlp.language.lexicon import plain
from avatar.kiosk.folder import Kiosk

_MOST_NAMED = 30


def translation_warnings(kiosk: Kiosk, content: Content) -> Iterator[str]:
    default, *others = kiosk.settings.languages
    overridden = kiosk.settings.phrases.keys()
    for language in others:
        if lacking := [row.id for row in content.rows if not row.translation(language).answer]:
            yield (
                f'"answer_{language}" is empty for {_listed(lacking)}. '
                f'Until it is filled in, the answer is given in "{default}", with an apology.'
            )
        for column, is_lacking in (("title", _lacks_label), ("card_text", _lacks_card)):
            rows = [row for row in content.rows if row.id not in lacking]
            if ids := [row.id for row in rows if is_lacking(row, language)]:
                yield f'"{column}_{language}" is empty for {_listed(ids)}, so "{default}" is shown.'
        stock = kiosk.pack(language).phrases
        if names := [n for n in overridden if n in stock and f"{n}_{language}" not in overridden]:
            yield (
                f'[phrases] has no "{language}" for {_listed(names)}, so the stock words are said. '
                f'Add lines such as {names[0]}_{language} = "…".'
            )
        yield from _shared_examples(content, language)


def _lacks_label(row: Row, language: str) -> bool:
    own = row.translation(language)
    return bool(row.title) and not (own.title or own.questions)


def _lacks_card(row: Row, language: str) -> bool:
    return bool(row.card and row.card.text) and not row.translation(language).card_text


def _shared_examples(content: Content, language: str) -> Iterator[str]:
    owners: dict[str, str] = {}
    for row in (row for row in content.rows if not row.is_dated):
        for example in row.translation(language).questions:
            if (first := owners.setdefault(plain(example), row.id)) != row.id:
                yield (
                    f'"{row.id}" and "{first}" both have "{example}" under '
                    f'"questions_{language}". Keep it in one.'
                )


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else ""
    return ", ".join(names[:_MOST_NAMED]) + more
