"""Searches the desk's invented homes."""

import csv
import re
from pathlib import Path
from typing import Annotated

from avatar.api import Words, skill

TABLE = Path(__file__).parents[1] / "listings.csv"
HOMES = list(csv.DictReader(TABLE.read_text("utf-8-sig").splitlines()))
MOST_SAID = 3


@skill(
    examples=[
        "Do you have any flats in Lyon?",
        "I'm looking for a furnished studio",
        "Find me a two bedroom apartment in Nantes",
        "What is available for under 800 euros?",
        "Are there any houses to rent?",
        "Show me your listings",
    ]
)
def find_home(
    wish: str,
    bedrooms: Annotated[int | None, Words("bedroom", "bed")] = None,
    euros: Annotated[float | None, Words("euro")] = None,
) -> str:
    """Finds homes by town, kind, bedrooms, furnishing and greatest rent."""
    wish = wish.lower().replace("apartment", "flat").replace(",", "")
    homes = [home for home in HOMES if bedrooms in (None, int(home["bedrooms"]))]
    for column in ("town", "kind"):
        if named := {home[column] for home in HOMES if home[column].lower() in wish}:
            homes = [home for home in homes if home[column] in named]
    if "furnished" in wish:
        wanted = "no" if "unfurnished" in wish else "yes"
        homes = [home for home in homes if home["furnished"] == wanted]
    figure = re.search(r"\d{3,}", wish)
    if budget := euros or (figure and int(figure[0])):
        homes = [home for home in homes if int(home["rent"]) <= budget]
    cheapest = sorted(homes, key=lambda home: int(home["rent"]))[:MOST_SAID]
    return " ".join(map(describe, cheapest)) or "I have no home like that in my list."


def describe(home: dict[str, str]) -> str:
    size = f"{home['bedrooms']}-bedroom " if home["kind"] != "studio" else ""
    furnishing = "a furnished" if home["furnished"] == "yes" else "an unfurnished"
    return f"In {home['town']}, {furnishing} {size}{home['kind']} at €{home['rent']} a month."
