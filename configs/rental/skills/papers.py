"""Skills for what the visitor holds up to the camera. A demonstration, not legal advice."""

from avatar.api import Card, Request, Result, skill

from ._lease import Lease, read_lease

PAGE = "reader.text"
AGAIN = Result(
    "I couldn't read the figures clearly. Please show me the page again, "
    "still and close to the camera, and ask once more.",
    expression="puzzled",
)


def seen(request: Request) -> dict:
    return request.evidence[PAGE].fields if PAGE in request.evidence else {}


def shown_lease(request: Request) -> Lease | None:
    """Only if two frames give the same rent, deposit and furnishing."""
    leases = [read_lease(text) for text in seen(request).get("readings", ())]
    terms = {(lease.rent, lease.deposit, lease.furnished) for lease in leases}
    if len(leases) < 2 or len(terms) > 1 or None in (leases[0].rent, leases[0].deposit):
        return None
    return leases[0]


def euros(amount: float) -> str:
    return f"€{amount:,.2f}".removesuffix(".00")


def home(lease: Lease) -> str:
    return {True: "a furnished home", False: "an unfurnished home", None: "a home"}[lease.furnished]


@skill(
    examples=[
        "Can you check my lease?",
        "Please read my rental contract",
        "Is there anything wrong with this lease?",
        "What does my tenancy agreement say?",
        "Look over this contract for me",
        "Are there any risks in my lease?",
        "How much is the rent in this lease?",
    ],
    needs=[PAGE],
)
def check_lease(request: Request) -> Result:
    """Reads back the terms of a lease, and flags its risky clauses."""
    lease = shown_lease(request)
    if lease is None:
        return AGAIN
    page = "The page you showed me earlier" if seen(request)["remembered"] else "This lease"
    rent, deposit = euros(lease.rent), euros(lease.deposit)
    terms = f"{page} is for {home(lease)}, with a rent of {rent} and a deposit of {deposit}."
    risks = "I see none of the risky clauses that I know."
    if lease.risks:
        risks = f"Ask an adviser about {' and '.join(lease.risks)}, which a lease may not impose."
    card = Card(id="lease", title="What I read", text=f"Rent {rent}\nDeposit {deposit}")
    return Result(f"{terms} {risks}", cards=(card,))


@skill(
    examples=[
        "Is the deposit legal?",
        "Tell me if the deposit is legal",
        "Is my deposit too high?",
        "Is this deposit allowed?",
        "Can you check the deposit?",
        "Is my landlord asking too much for the security deposit?",
        "My rent is 800 euros and the deposit is 1600 euros, is that lawful?",
    ],
    needs=[PAGE],
)
def check_deposit(request: Request) -> Result:
    """Says whether a deposit is within the French limit, from the lease or from spoken figures."""
    told = read_lease(request.text)
    lease = told if told.rent and told.deposit else shown_lease(request)
    if lease is None:
        return AGAIN
    figures = f"A deposit of {euros(lease.deposit)} on a rent of {euros(lease.rent)}"
    return Result(f"{figures} {verdict(lease)} This is a demonstration, not legal advice.")


def verdict(lease: Lease) -> str:
    """The limit is one month's rent without charges, or two if the home is furnished."""
    if lease.furnished is None and lease.rent < lease.deposit <= 2 * lease.rent:
        return "is allowed only if the home is furnished, and I could not tell whether it is."
    two_months = lease.furnished or (lease.furnished is None and lease.deposit > lease.rent)
    limit = lease.rent * (2 if two_months else 1)
    months = "two months' rent" if two_months else "one month's rent"
    rule = f"The limit for {home(lease)} is {months}, {euros(limit)}"
    if lease.furnished is None:
        rule = f"{'Even furnished' if two_months else 'Even unfurnished'}, the limit is {months}"
    if lease.deposit <= limit:
        return f"is lawful. {rule}."
    return f"is unlawful. {rule}, so it is {euros(lease.deposit - limit)} too high."


@skill(
    examples=[
        "What does this QR code say?",
        "Can you scan this code?",
        "Where does this QR code lead?",
        "Read this code for me",
    ],
    keywords=["qr"],
    needs=[PAGE],
)
def read_code(request: Request) -> Result:
    """Shows what a QR code holds. It opens nothing."""
    codes = seen(request).get("codes")
    if not codes:
        return Result(
            "I can't see a code. Please hold it still, close to the camera, and ask again."
        )
    card = Card(id="code", title="The code", text=codes[0][:500])
    return Result(f"The code says: {codes[0][:200]}", cards=(card,))
