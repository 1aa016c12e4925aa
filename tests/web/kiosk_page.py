"""What the tests of the kiosk page share."""

from avatar.gateway import protocol as p
from bus.events import Card

MARKUP = '<img src=x onerror="document.title=1"><b>&amp;</b>'
CARDS = tuple(
    Card(id=name, title=name.title(), text="In the main hall", picture=f"{name}.svg")
    for name in ("dinosaurs", "whale", "meteorite")
)
CHOICES = tuple(p.Choice(card.id, card.title, number) for number, card in enumerate(CARDS, 1))
YES_OR_NO = (p.Choice("yes", "Yes", None), p.Choice("no", "No", None))


def enter(page, scripted, address="/"):
    page.goto(scripted.url + address)
    page.wait_for_selector("body[data-transport=websocket]")


def eventually(page, condition):
    for _ in range(3000):
        if condition():
            return
        page.wait_for_timeout(20)
    raise AssertionError("it never happened")


def caption(text):
    return p.SpeechStart(1, text, (), 22_050)
