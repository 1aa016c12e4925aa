"""The museum's skill. Its parameters are filled from the visitor's words, by type."""

from typing import Annotated

from avatar.api import Request, Words, skill

PRICES = {"adult": 12, "student": 8, "senior": 8, "child": 5}  # In pounds.
FREE_UNDER = 5  # These two are ages.
CHILD_UNDER = 16

CHILD = (
    "child",
    "children",
    "kid",
    "boy",
    "girl",
    "son",
    "daughter",
    "grandchild",
    "grandchildren",
)
ADULT = ("adult", "grown-up", "parent", "me", "wife", "husband", "partner", "friend")
PARTY = ("people", "person", "of us")
ADDED = [f"{party} {joiner}" for party in PARTY for joiner in ("and", "plus", "with")]


# The French, German and Spanish words, with their plurals where those are not just an added "s".
ADULTS_ABROAD = ("adulte", "Erwachsene", "Erwachsener", "Erwachsenen", "adulto", "adulta")
CHILDREN_ABROAD = ("enfant", "Kind", "Kinder", "Kindern", "niño", "niña")
INFANTS_ABROAD = ("bébé", "Kleinkind", "Kleinkinder")
STUDENTS_ABROAD = ("étudiant", "étudiante", "Studenten", "Studentin", "Studierende", "estudiante")
SENIORS_ABROAD = ("retraité", "Senioren", "Rentner", "Rentnerin", "jubilado", "jubilada")
PARTY_ABROAD = ("personne", "Personen", "persona")
SAID_ABROAD = {  # The total, what follows for infants, and the kinds of ticket.
    "fr": (
        "Cela fait {} £.",
        " C'est gratuit avant cinq ans.",
        "Adultes|Étudiants|Seniors|Enfants",
    ),
    "de": (
        "Das macht {} £.",
        " Unter fünf Jahren ist es frei.",
        "Erwachsene|Studierende|Senioren|Kinder",
    ),
    "es": ("Son {} £.", " Es gratis antes de los cinco años.", "Adultos|Estudiantes|Mayores|Niños"),
}


def aged(first: int, limit: int) -> list[str]:
    """The ways to give an age. The longest words win, so these come before a plain "child"."""
    forms = ["{} year old"]
    for noun in CHILD:
        forms += [f"{{}} year old {noun}", f"{noun} aged {{}}"]
    return [form.format(age) for age in range(first, limit) for form in forms]


INFANT = ("baby", "toddler", "infant", "under five", "child under five", "children under five")
MONTHS_OLD = [f"{months} month old" for months in range(1, 37)]


def said_abroad(language: str, counts: list[int], total: int, infants: int) -> str:
    """With no total, the prices."""
    sum_up, free, kinds = SAID_ABROAD[language]
    values = counts if total else [f"{price} £" for price in PRICES.values()]
    lines = [f"{kind}: {n}." for kind, n in zip(kinds.split("|"), values, strict=True) if n]
    return " ".join([*lines, sum_up.format(total)] if total else lines) + free * bool(infants)


@skill(
    examples=[
        "How much for two adults and a child?",
        "How much is it for one adult and three children?",
        "What would it cost for four students?",
        "Two adults and two kids, please",
        "What is the total for 2 seniors and 1 adult?",
        "How much are tickets for three adults?",
        "How much is a ticket for a child?",
    ]
)
def ticket_total(
    request: Request,
    adults: Annotated[int, Words(*ADULT, *ADDED, *ADULTS_ABROAD)] = 0,
    children: Annotated[int, Words(*CHILD, *CHILDREN_ABROAD, *aged(FREE_UNDER, CHILD_UNDER))] = 0,
    infants: Annotated[int, Words(*INFANT, *INFANTS_ABROAD, *MONTHS_OLD, *aged(1, FREE_UNDER))] = 0,
    students: Annotated[int, Words("student", *STUDENTS_ABROAD)] = 0,
    seniors: Annotated[int, Words("senior", "pensioner", *SENIORS_ABROAD)] = 0,
    party: Annotated[int, Words(*PARTY, *PARTY_ABROAD)] = 0,
) -> str:
    """Adds up the price of tickets for a group."""
    group = {"adult": adults, "student": students, "senior": seniors, "child": children}
    named = sum(group.values()) + infants
    if party and not named:
        group["adult"] = party
    free = " Under-fives come in free." if infants else ""
    # In "four of us, two children", nothing tells what the other two would pay.
    is_clear = min(group.values()) >= 0 and any(group.values())
    is_clear = is_clear and not (named and party not in (0, named))
    total = sum(PRICES[kind] * count for kind, count in group.items())
    if request.language in SAID_ABROAD:
        return said_abroad(request.language, list(group.values()), total * is_clear, infants)
    if not is_clear:
        return " ".join(f"One {kind} is £{price}." for kind, price in PRICES.items()) + free
    tickets = [
        f"{count} {kind} ticket{'s' if count > 1 else ''}" for kind, count in group.items() if count
    ]
    return f"For {' and '.join(tickets)}, that is £{total:,}.{free}"
