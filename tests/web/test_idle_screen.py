"""The logo and the slides."""

from playwright.sync_api import expect

from avatar.gateway import protocol as p
from avatar.kiosk.avatar_model import look_warnings
from avatar.kiosk.branding import logo, slides
from avatar.kiosk.folder import Kiosk
from avatar.kiosk.settings import Settings, Slide
from tests.web.browser import until
from tests.web.kiosk_page import MARKUP, enter
from tests.web.scripted import Scripted, museum


def test_slides_turn_until_a_visitor_comes_and_return_when_they_leave(page):
    page.clock.install()
    with Scripted(
        museum(page={"slide_s": 3600, "slides": [{"text": MARKUP}, {"text": "Two"}]})
    ) as scripted:
        page.emulate_media(reduced_motion="no-preference")
        enter(page, scripted)
        until(page, "document.querySelector('.brand img').naturalWidth")
        shown = page.locator(".slide:visible")
        expect(shown).to_have_text(MARKUP)
        page.clock.fast_forward(3_600_000)
        expect(shown).to_have_text("Two")
        scripted.send(p.VisitBegin())
        expect(shown).to_have_count(0)
        page.clock.fast_forward(3_600_000)
        assert shown.count() == 0
        page.emulate_media(reduced_motion="reduce")
        scripted.send(p.VisitEnd())
        expect(shown).to_have_text(MARKUP)
        page.clock.fast_forward(3_600_000)
        assert shown.inner_text() == MARKUP


def test_a_touch_takes_the_slides_away_and_moves_no_button(page, scripted):
    page.set_viewport_size({"width": 390, "height": 664})
    enter(page, scripted)
    expect(page.locator("#slides")).to_contain_text("whale")
    before = page.locator("#suggestions").bounding_box()
    page.click("#slides", force=True)  # They go at once, which a checked click takes for a miss.
    assert page.is_hidden("#slides")
    assert page.locator("#suggestions").bounding_box() == before


def test_pictures_are_found_however_their_files_were_named_and_saved(tmp_path):
    folder = tmp_path / "pictures" / "Slides"
    folder.mkdir(parents=True)
    for name in ("../Logo.PNG", "10.jpg", "2.JPG", "3.png", "._2.JPG", "Thumbs.db"):
        (folder / name).touch()
    (folder / "2.TXT").write_text("Café\r\n", "utf-16")
    (folder / "3.txt").write_text("Café", "cp1252")
    kiosk = Kiosk.at(tmp_path, Settings())
    assert logo(kiosk) == "Logo.PNG"
    assert slides(kiosk) == [
        Slide(picture="Slides/2.JPG", text="Café"),
        Slide(picture="Slides/3.png", text="Café"),
        Slide(picture="Slides/10.jpg"),
    ]


def test_a_picture_that_the_page_could_not_load_gets_a_warning():
    listed = [{"picture": "pictures/whale.svg"}, {"picture": "../kiosk.toml"}]
    missing, outside = look_warnings(museum(page={"logo": "crest.png", "slides": listed}))
    assert 'logo names "crest.png"' in missing and 'slides names "../kiosk.toml"' in outside
