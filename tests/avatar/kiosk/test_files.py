"""A kiosk's settings, matrix, documents and avatar."""

import itertools
import re

import pytest
from aiortc import RTCIceServer
from aiortc.rtcicetransport import connection_kwargs

from agents.nlp.matching.cache import Cache
from avatar.errors import InputError
from avatar.kiosk.avatar_model import DEFAULT_AVATAR, look_warnings
from avatar.kiosk.documents import read_documents
from avatar.kiosk.folder import open_kiosk
from avatar.kiosk.matrix import matrix_warnings, read_matrix
from avatar.kiosk.phrases import kiosk_phrases
from avatar.kiosk.settings import IceServer
from tests.web.browser import chromium


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('langauge = "fr"', '"langauge" is not a setting. Did you mean "language"?'),
        ("[turns]\npush_to_tlak = true", '"push_to_tlak" is not a setting of [turns]'),
        ('[[nlp.llm]]\nurl = "http://a"\nmodle = "m"', 'Did you mean "model"?'),
        ('[nlp]\nthreshold = "high"', "nlp.threshold"),
        ('[phrases]\ngreting = "Hi"', 'Did you mean "greeting"?'),
        ("name = Museum", "line 1"),
        ('[[network.ice_servers]]\nurl = "stun://a"', '"url" must be stun:HOST[:PORT]'),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, text, message):
    (tmp_path / "kiosk.toml").write_text(text)
    with pytest.raises(InputError, match=re.escape(message)):
        kiosk_phrases(open_kiosk(tmp_path))


def test_aiortc_uses_every_ice_server_that_the_settings_admit():
    hosts = ("a.test", "a.test:3478", "a.test:99999", "a.test:", "", "//a.test", "[::1]", "me@a")
    ends = ("", "?transport=udp", "?transport=tcp", "?transport=tls", "/", "\n")
    admitted = []
    for parts in itertools.product(("stun:", "turn:", "turns:"), hosts, ends):
        try:
            admitted.append(IceServer(url="".join(parts)).url)
        except ValueError:
            continue
        used = connection_kwargs([RTCIceServer(admitted[-1])])
        assert used.get("stun_server", used.get("turn_server"))[0] == "a.test"
    assert len(admitted) == 12


def matrix(folder, text):
    (folder / "matrix.toml").write_text(text)
    return read_matrix(folder / "matrix.toml")


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("priorty = 1", '"priorty" is not a field'),
        ('priority = "high"', "`priority`"),
        ("min_confidence = 60", "`min_confidence`"),
        ('states = ["talking"]', "`states`"),
        ('cues = [{ type = "vision.gesture", gesture = "wav" }]', 'Did you mean "wave"?'),
    ],
)
def test_a_wrong_rule_is_named_with_its_field(tmp_path, text, named):
    with pytest.raises(InputError, match=f'rule "wave_back": .*{re.escape(named)}'):
        matrix(tmp_path, f"[rules.wave_back]\n{text}")


def test_a_rule_that_can_never_win_is_warned_of(tmp_path):
    assert matrix_warnings(read_matrix()) == []
    rule = """[rules.bow]
        cues = [{ type = "vision.gesture", gesture = "wave" }]
        min_confidence = 0.8
        max_age_ms = 1000
        priority = 10
        action = "gesture"
        value = "nod"
    """
    (warning,) = matrix_warnings(matrix(tmp_path, rule))
    assert warning.startswith('rule "bow" can never win: whenever it applies, so does "wave_back"')


def test_markdown_text_and_pdf_become_passages(tmp_path):
    folder = tmp_path / "documents"
    folder.mkdir()
    (folder / "a.md").write_text("# Lifts\n\nThe **lifts** are [here](https://example.org).")
    (folder / "b.TXT").write_text("Dogs stay outside.", "utf-8-sig")
    with chromium() as browser:
        page = browser.new_page()
        page.set_content("<p>Prams are welcome.</p>")
        page.pdf(path=folder / "house_rules.pdf")
    passages = read_documents(tmp_path, Cache(tmp_path))[0]
    assert [(each.source, each.heading, each.text) for each in passages] == [
        ("a", "Lifts", "The lifts are here."),
        ("b", "", "Dogs stay outside."),
        ("house rules, p. 1", "", "Prams are welcome."),
    ]
    (folder / "torn.pdf").write_bytes(b"%PDF-1.7\n")
    with pytest.raises(InputError, match=r"torn\.pdf cannot be read as a PDF"):
        read_documents(tmp_path, Cache(tmp_path))[0]


def test_an_avatar_that_cannot_move_its_lips_says_why(tmp_path):
    whole = DEFAULT_AVATAR.read_bytes()
    (tmp_path / "own.glb").write_bytes(whole)
    assert look_warnings(open_kiosk(tmp_path)) == []
    (tmp_path / "own.glb").write_bytes(whole.replace(b'"targetNames"', b'"secretNames"'))
    (warning,) = look_warnings(open_kiosk(tmp_path))
    assert "cannot move its lips" in warning and "[page.shapes]" in warning
    (tmp_path / "own.glb").write_bytes(whole[:1000])
    with pytest.raises(InputError, match="not a whole VRM or GLB"):
        look_warnings(open_kiosk(tmp_path))
