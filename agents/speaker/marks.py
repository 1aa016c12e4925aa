"""Mouth shapes and word times, from the phones of a sentence."""

# ruff: noqa: RUF001 (the look-alike letters are IPA)

from collections.abc import Sequence

from msgspec.structs import replace

from bus.events import Viseme, Word
from models.speech import Phone

_SOUNDS = {
    "sil": ".,;:!?",
    "PP": "pbmɱɓʙβ",
    "FF": "fvʋɸⱱ",
    "TH": "θð",
    "DD": "tdʈɖɗɾ",
    "kk": "kgɡɢqcɟŋxχɣʁʀ",
    "CH": "ʃʒɕʑʂʐ",
    "SS": "szʦ",
    "nn": "nlɲɳɫɬɭʎ",
    "RR": "rɹɻɽɚɝ",
    "aa": "aɑɐʌæɶ",
    "E": "eɛəɜɘ",
    "ih": "iɪɨᵻjʝ",
    "oh": "oɔɒøœɵɤ",
    "ou": "uʊʉɯwʍyʏɥ",
}
_VISEME_OF = {sound: viseme for viseme, sounds in _SOUNDS.items() for sound in sounds}
_SHAPED_BY_NEXT = "ˈˌhɦʔ"  # Stress marks, and sounds made in the throat.
_BETWEEN_WORDS = " " + _SOUNDS["sil"]


def visemes(phones: Sequence[Phone]) -> tuple[Viseme, ...]:
    """They follow each other with no gap, and the last is `sil`."""
    result: list[Viseme] = []
    for phone, shape in zip(phones, _shapes([phone.symbol for phone in phones]), strict=True):
        if result and result[-1].viseme == shape:
            result[-1] = replace(result[-1], end_ms=phone.end_ms)
        elif phone.end_ms > phone.start_ms:
            result.append(Viseme(viseme=shape, start_ms=phone.start_ms, end_ms=phone.end_ms))
    return tuple(result)


def _shapes(symbols: Sequence[str]) -> list[str]:
    shapes: list[str] = []
    for symbol in symbols:  # Spaces, length marks and accents hold the shape before them.
        shapes.append(_VISEME_OF.get(symbol, shapes[-1] if shapes else "sil"))
    if shapes:
        shapes[-1] = "sil"
    for index in reversed(range(len(symbols) - 1)):
        is_affricate = shapes[index] == "DD" and symbols[index + 1] in _SOUNDS["CH"]
        if symbols[index] in _SHAPED_BY_NEXT or is_affricate:
            shapes[index] = shapes[index + 1]
    return shapes


def word_times(written: Sequence[str], phones: Sequence[Phone]) -> tuple[Word, ...]:
    """One for each written word. One that is not spoken, such as a bullet, takes no time."""
    spans: dict[int, tuple[int, int]] = {}
    for phone in phones:
        if phone.symbol not in _BETWEEN_WORDS:
            start_ms = spans[phone.word][0] if phone.word in spans else phone.start_ms
            spans[phone.word] = start_ms, phone.end_ms
    words = []
    end_ms = 0
    for index, word in enumerate(written):
        start_ms, end_ms = spans.get(index, (end_ms, end_ms))
        words.append(Word(word=word, start_ms=start_ms, end_ms=end_ms))
    return tuple(words)
