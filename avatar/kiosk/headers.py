"""The sheet's columns, and what FAQ files from elsewhere call them."""

import re
import unicodedata
from collections.abc import Iterable

REQUIRED = ("questions", "answer")
OPTIONAL = (
    "id", "title", "keywords", "not", "card_text", "picture", "qr", "cards", "choices", "yes", "no",
    "expression", "urgent", "notify", "valid_from", "valid_until",
)  # fmt: skip
TRANSLATED = ("questions", "answer", "title", "keywords", "card_text", "not")  # As in "answer_de".
IMPORTED = ("more_questions", "intent", "qna_id", "prompts", "context_only")

_QUESTION = "questions?|fragen?|preguntas?|utterances?|quer(?:y|ies)|examples?|phrases?"
_ANSWER = "answers?|responses?|repl(?:y|ies)|reponses?|antwort(?:en)?|respuestas?"
_WHOSE = "(?:faq|user|customer|visitor|bot|sample|example|training|standard|the)?"
_TEXT = "(?:s|texte?|body|content|html|title)?"
# Matched without spaces, signs or accents. Earlier entries win, and a column is taken only once.
_SYNONYMS = (
    ("questions", "questions?|fragen?|preguntas?"),
    ("answer", "answers?|reponses?|antwort(?:en)?|respuestas?"),
    ("questions", f"{_WHOSE}(?:{_QUESTION}){_TEXT}1?|frequentlyaskedquestions?"),
    ("answer", f"{_WHOSE}(?:{_ANSWER}){_TEXT}1?"),
    ("questions", "q|ques|patterns?|prompt|input|instruction|anfragen?|demandes?|consultas?"),
    ("answer", "a|ans|r|output|completion|solution|losung|solucion|contestacion"),
    ("questions", "f|p|faqs?|user|human|beispiele?|exemples?|ejemplos?"),
    ("answer", "bot|assistant"),
    ("questions", "text[eo]?|message|sentence|context"),
    ("answer", "text[eo]?|body|content"),
    ("intent", "intent(?:ion|name|id)?|intencion|absicht"),
    ("intent", "label|tag|class"),
    ("title", "titel|titre|titulo"),
    ("keywords", "keyword|stichworte?r?|schlagworte?r?|motscles|palabrasclave"),
    ("qna_id", "qnaid"),
    ("prompts", "prompts"),
    ("context_only", "iscontextonly"),
)
_MORE_QUESTIONS = re.compile(
    rf"(?:alt|alternat(?:e|ive)|similar|other)(?:{_QUESTION})\d*|(?:{_QUESTION})\d+"
    r"|(?:question)?(?:paraphrase|variation|variante?)s?\d*"
)


def translated_column(name: str) -> tuple[str, str] | None:
    """The column and the language of a header such as "answer_de" or "Question (DE)"."""
    found = re.fullmatch(r"(\w+?)[_.(\[]+([a-z]{2})[)\]]?", name)
    column = found and {"question": "questions", "answers": "answer"}.get(found[1], found[1])
    return (column, found[2]) if found and column in TRANSLATED else None


def translation_columns(languages: Iterable[str]) -> set[str]:
    return {f"{column}_{language}" for language in languages for column in TRANSLATED}


def is_ours(columns: dict[int, str]) -> bool:
    """A sheet with our own header is taken as written. Any other is an import, and is tidied."""
    return {"id", *REQUIRED} <= {*columns.values()}


def our_names(columns: dict[int, str]) -> dict[int, str]:
    columns = {at: "_".join(translated_column(name) or (name,)) for at, name in columns.items()}
    if is_ours(columns):
        return {at: "" if name in IMPORTED else name for at, name in columns.items()}
    names = dict(columns)
    free = {at: _bare(name) for at, name in columns.items() if name not in (*REQUIRED, *OPTIONAL)}
    for name, pattern in _SYNONYMS:
        found = [at for at, bare in free.items() if re.fullmatch(pattern, bare)]
        if found and name not in names.values():
            names |= {at: name for at in found if columns[at] == columns[found[0]]}
            free = {at: bare for at, bare in free.items() if at not in found}
    names |= {at: "more_questions" for at, bare in free.items() if _MORE_QUESTIONS.fullmatch(bare)}
    if "yes" not in names.values():  # Then "No" numbers the rows.
        names = {at: "" if name == "no" else name for at, name in names.items()}
    return names


def _bare(name: str) -> str:
    return re.sub("[^a-z0-9]", "", unicodedata.normalize("NFKD", name))
