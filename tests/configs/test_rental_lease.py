"""The rental desk's skills, given a page's text."""

from datetime import datetime

import pytest

from avatar.api import Evidence, Request
from avatar.kiosk.folder import CONFIGS
from avatar.kiosk.skills import read_skills

SKILLS = {skill.id: skill for skill in read_skills(CONFIGS / "rental")}


def ask(skill, *readings, text="Is the deposit legal?"):
    page = Evidence(
        type="reader.text", confidence=1, fields={"readings": readings, "remembered": False}
    )
    return SKILLS[skill](Request(text, datetime(2027, 1, 1), evidence={page.type: page})).text


@pytest.mark.parametrize(
    "page",
    [
        "Unfurnished flat\nRent: 850 EUR\nCharges: 60 EUR\nDeposit: 1,700 EUR",
        "Furnished: no\nRent (excluding charges) €850.00\nSecurity deposit €1,700.00",
        "Type: Un-furnished\nMonthly rent: 850\nDeposit: 1700",
        "Logement non meublé\nLoyer mensuel hors charges : 850,00 €\nDépôt de garantie : 1 700 €",
        "The flat is not furnished. The rent is 850 euros per month, plus 60 euros of charges.\n"
        "The deposit, equal to two\nmonths' rent, is 1.700 euros.",
        "Unfurnished\nRent including charges: 910 EUR\nCharges: 60 EUR\nDeposit: 1700 EUR",
        "Unfurnished\nRent: €910 including charges\nCharges: €60\nDeposit: €1700",
        "Unfurnished\nDeposit: two months' rent\nRent: 850 EUR",
        "Unfurnished\n3. RENT\nThe tenant pays €850 each month.\n4. DEPOSIT\nThe tenant pays €1700."
        "\nIf the rent is late there is a fee of €75.",
        "Unfurnished\nRent: EUR 850 Charges: EUR 60\nDeposit: EUR 1,700",
    ],
)
def test_the_same_terms_however_they_are_worded(page):
    verdict = ask("check_deposit", page, page)
    assert verdict.startswith("A deposit of €1,700 on a rent of €850 is unlawful.")
    assert "€850 too high" in verdict


@pytest.mark.parametrize(
    ("kind", "deposit", "verdict"),
    [
        ("unfurnished", 850, "is lawful"),
        ("unfurnished", 851, "is unlawful"),
        ("furnished", 1700, "is lawful"),
        ("furnished", 1820, "is unlawful"),  # Two months with the charges.
        ("bright", 850, "is lawful"),
        ("bright", 1700, "only if the home is furnished"),
        ("bright", 1701, "is unlawful"),
    ],
)
def test_the_limit_is_one_month_without_charges_or_two_if_furnished(kind, deposit, verdict):
    page = f"A {kind} flat\nRent: 850 EUR\nCharges: 60 EUR\nDeposit: {deposit} EUR"
    assert verdict in ask("check_deposit", page, page)


CLEAR = "Unfurnished\nRent: 850 EUR\nDeposit: 1,700 EUR"


@pytest.mark.parametrize(
    "readings",
    [
        [],
        [CLEAR],
        [CLEAR, CLEAR.replace("1,700", "700")],
        [CLEAR, CLEAR.replace("Unfurnished", "furnished")],
        *(
            [CLEAR.replace("1,700", misread)] * 2
            for misread in ("1,00", "1,7O0", "\ufffd,\ufffd\ufffd\ufffd", "1,7000", "l,700")
        ),
        [CLEAR + "\nRent: 950 EUR"] * 2,
        ["Unfurnished\nRent including charges: 910 EUR\nDeposit: 900 EUR"] * 2,
    ],
)
def test_there_is_no_verdict_from_a_figure_in_doubt(readings):
    for skill in ("check_deposit", "check_lease"):
        assert "show me the page again" in ask(skill, *readings)


def test_spoken_figures_need_no_page():
    said = "My flat is furnished, the rent is 800 euros and the deposit is €2,400. Is that legal?"
    assert "€800 too high" in ask("check_deposit", text=said)


def test_risky_clauses_are_flagged():
    page = f"{CLEAR}\nNo pets. The landlord may enter\nat any time."
    assert "a ban on pets and entry without notice" in ask("check_lease", page, page)
    assert "none of the risky clauses" in ask("check_lease", CLEAR, CLEAR)


def test_listings_are_filtered():
    find = SKILLS["find_home"]
    assert find("A flat in Lyon under 800 euros") == (
        "In Lyon, an unfurnished 1-bedroom flat at €760 a month."
    )
    assert "Nantes" in find("A furnished apartment", bedrooms=2)
    assert "no home" in find("A house in Paris")
