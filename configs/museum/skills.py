"""The museum's skill. Its parameters are filled from the visitor's words, by type."""

from typing import Annotated

from avatar.api import Words, skill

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


def aged(first: int, limit: int) -> list[str]:
    """The ways to give an age. The longest words win, so these come before a plain "child"."""
    forms = ["{} year old"]
    for noun in CHILD:
        forms += [f"{{}} year old {noun}", f"{noun} aged {{}}"]
    return [form.format(age) for age in range(first, limit) for form in forms]


INFANT = ("baby", "toddler", "infant", "under five", "child under five", "children under five")
MONTHS_OLD = [f"{months} month old" for months in range(1, 37)]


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
    adults: Annotated[int, Words(*ADULT, *ADDED)] = 0,
    children: Annotated[int, Words(*CHILD, *aged(FREE_UNDER, CHILD_UNDER))] = 0,
    infants: Annotated[int, Words(*INFANT, *MONTHS_OLD, *aged(1, FREE_UNDER))] = 0,
    students: int = 0,
    seniors: Annotated[int, Words("senior", "pensioner")] = 0,
    party: Annotated[int, Words(*PARTY)] = 0,
) -> str:
    """Adds up the price of tickets for a group."""
    group = {"adult": adults, "student": students, "senior": seniors, "child": children}
    named = sum(group.values()) + infants
    if party and not named:
        group["adult"] = party
    free = " Under-fives come in free." if infants else ""
    # In "four of us, two children", nothing tells what the other two would pay.
    if min(group.values()) < 0 or not any(group.values()) or (named and party not in (0, named)):
        return " ".join(f"One {kind} is £{price}." for kind, price in PRICES.items()) + free
    total = sum(PRICES[kind] * count for kind, count in group.items())
    tickets = [
        f"{count} {kind} ticket{'s' if count > 1 else ''}" for kind, count in group.items() if count
    ]
    return f"For {' and '.join(tickets)}, that is £{total:,}.{free}"
