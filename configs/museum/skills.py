"""The museum's skill. Its parameters are filled from the visitor's words, by type."""

from typing import Annotated

from avatar.api import Words, skill

PRICES = {"adult": 12, "student": 8, "senior": 8, "child": 5}  # In pounds.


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
    adults: Annotated[int, Words("adult", "grown-up", "parent", "people", "of us")] = 0,
    children: Annotated[int, Words("child", "children", "kid", "boy", "girl")] = 0,
    students: int = 0,
    seniors: Annotated[int, Words("senior", "pensioner")] = 0,
) -> str:
    """Adds up the price of tickets for a group."""
    group = {"adult": adults, "student": students, "senior": seniors, "child": children}
    if not any(group.values()):
        return " ".join(f"One {kind} is £{price}." for kind, price in PRICES.items())
    total = sum(PRICES[kind] * count for kind, count in group.items())
    tickets = [
        f"{count} {kind} ticket{'s' if count > 1 else ''}" for kind, count in group.items() if count
    ]
    return f"For {' and '.join(tickets)}, that is £{total}."
