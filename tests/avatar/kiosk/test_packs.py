"""A kiosk's languages, and the packs that it brings."""

import pickle
import re
import shutil
from datetime import date, datetime, time

import pytest

from agents.nlp.language.lexicon import lexicon
from agents.nlp.language.quantities import read_day, read_time, with_digits
from agents.nlp.language.sounds import similarity
from agents.nlp.matching.tables import Tables
from agents.speaker.reading.reader import TextReader
from avatar.errors import InputError
from avatar.kiosk.content import read_content
from avatar.kiosk.folder import CONFIGS, open_kiosk
from avatar.kiosk.packs import pack_warnings
from avatar.kiosk.phrases import kiosk_phrases
from avatar.kiosk.versions import Versions
from languages import packs
from models.runtime import Runtime
from tests.agents.nlp.desk import Desk, load_agents

ROOT = CONFIGS.parent
TUESDAY = date(2027, 3, 2)
DUTCH = {
    "pack": '\ufeffvoice = "nl_BE-nathalie-medium"\r\n',
    "lexicon": 'yes = "ja"\nno = "nee"',
    "reading": 'to = "tot"\nminus = "min"\nhour = "{} uur"\noclock = "uur"',
    "phrases": 'handoff = "Dat weet ik niet."',
}


@pytest.fixture(autouse=True)
def _leave_the_packs_in_use_alone(monkeypatch):
    monkeypatch.setattr(packs, "_in_use", {})


def kiosk_with(folder, settings='language = "nl"', code="nl", **parts):
    (folder / "kiosk.toml").write_text(settings)
    sheet = (
        'id,questions,answer\nprijs,Wat kost een kaartje?,"Dat is €12,50 op 2027-03-08 om 14:30."'
    )
    (folder / "answers.csv").write_text(sheet)
    (folder / "languages" / code).mkdir(parents=True, exist_ok=True)
    for part, text in parts.items():
        data = text if isinstance(text, bytes) else text.encode()
        (folder / "languages" / code / f"{part}.toml").write_bytes(data)
    return open_kiosk(folder)


def aloud(text, language):
    return " ".join(" ".join(TextReader(language, {}).read(text)).split())


def warnings(kiosk):
    return list(pack_warnings(kiosk.folder, [*map(kiosk.pack, kiosk.settings.languages)]))


def test_a_small_pack_answers_and_reads_a_price_a_date_and_a_time(tmp_path):
    kiosk = kiosk_with(tmp_path, **DUTCH)
    desk = Desk(load_agents(tmp_path))
    said = desk.ask("Hoeveel kost een kaartje?").text
    assert aloud(said, "nl") == "Dat is 12 euro 50 op 8 maart 2027 om 14 uur 30."
    assert desk.ask("Wie heeft gisteren de voetbalwedstrijd gewonnen?").text == "Dat weet ik niet."
    assert read_day("acht maart", TUESDAY, lexicon("nl")) == date(2027, 3, 8)
    assert read_time("om 14:30", lexicon("nl")) == time(14, 30)
    assert read_day("", TUESDAY, lexicon("nl")) is None
    assert kiosk.pack("nl").about.name == "Nederlands"
    assert "phrases.toml lacks prompt, missed" in warnings(kiosk)[0]


def test_what_a_library_does_not_know_is_left_out_with_a_warning(tmp_path):
    parts = DUTCH | {"pack": DUTCH["pack"] + 'espeak = "zz"'}
    kiosk = kiosk_with(tmp_path, 'language = "eu"', "eu", **parts)
    assert with_digits("bi 2", lexicon("eu")) == "bi 2"
    assert similarity("ane", "ane", "eu") == 1
    assert "1/2" in aloud("1 km, 1/2, €0,50, €2k, 2027-03-08", "eu")
    assert ["text2num" in warnings(kiosk)[-2], "espeak-ng" in warnings(kiosk)[-1]] == [True, True]


@pytest.mark.parametrize("code", packs.BUILT_IN)
def test_a_copy_of_a_built_in_pack_has_no_fault_and_no_gap(tmp_path, code):
    shutil.copytree(ROOT / "languages" / code, tmp_path / "languages" / code)
    assert warnings(kiosk_with(tmp_path, f'language = "{code}"', code)) == []


def test_the_page_declares_the_words_that_packs_have():
    declared = re.findall(r"(\w+): string;", (ROOT / "avatar/web/src/kiosk/words.ts").read_text())
    assert declared == list(packs.pack("en").page)


@pytest.mark.parametrize(
    ("part", "text", "message"),
    [
        ("lexicon", 'yes = "ja"', 'lexicon.toml: "no" is missing'),
        ("lexicon", 'greting = "hoi"', 'lexicon.toml: "greting" .* Did you mean "greeting"'),
        ("lexicon", 'yes = "(ja"', 'lexicon.toml: "yes" is not a regular expression'),
        ("lexicon", 'yes = "ja|"', '"yes" matches even where there is no word'),
        ("lexicon", 'yes = "oké"', '"yes" has "é"'),
        ("lexicon", 'yes = "ja\\b"', "Use single quotes"),
        ("lexicon", 'yes = ["ja"]', '"yes" has the wrong kind of value'),
        ("lexicon", "yes = ja", "lexicon.toml: .*line 1"),
        ("page", 'send = "Één"'.encode("cp1252"), "page.toml is not UTF-8"),
        ("phrase", "", 'Did you mean "phrases.toml"'),
        ("phrases", 'ask_for = "Uw {naam}?"', 'phrases.toml: "ask_for" must hold {name}'),
        ("tables", '[said]\nspan = "van {}"', r'"span" of \[said\] must hold {} and {}'),
        ("quantities", 'past = ["half HOUR"]', '"past" must hold HOUR and MINUTE'),
        ("quantities", "[feasts]\nkerst = [2, 30]", r'"kerst" of \[feasts\] must be'),
        ("quantities", "[idioms]\na = '\\2'", r'"a" of \[idioms\] is not a regular'),
        ("reading", 'time = "{uur}"', 'reading.toml: "time" must hold {hour} and {minute}'),
        ("reading", '[ordinals]\ne = "ordinal-feminine"', "no such rules"),
        ("pack", 'voice = "Nathalie"', 'pack.toml: "voice" must name a Piper voice'),
        ("pack", "", 'pack.toml: "voice" is missing'),
    ],
)
def test_a_fault_names_its_file_and_key(tmp_path, part, text, message):
    with pytest.raises(InputError, match=f"languages/nl/.*{message}"):
        kiosk_with(tmp_path, **DUTCH | {part: text})


def test_a_language_that_whisper_lacks_is_refused(tmp_path):
    with pytest.raises(InputError, match='"fy" is not a language that both Whisper'):
        kiosk_with(tmp_path, 'language = "fy"', "fy", **DUTCH)


def test_a_kiosk_overrides_single_keys_of_a_built_in_pack(tmp_path):
    kiosk_with(tmp_path, "", "en", reading='[titles]\n"Gen." = "General"')
    assert aloud("Gen. Lee and Mr. Lee", "en") == "General Lee and Mister Lee"
    open_kiosk()
    assert aloud("Gen. Lee", "en") == "Gen. Lee"


def test_a_new_process_has_the_pack_that_its_engine_started_with(tmp_path):
    kiosk = kiosk_with(tmp_path, **DUTCH)
    versions = Versions(tmp_path, "test", Runtime(cache=tmp_path / "cache"), kiosk)
    versions.accept(versions.read())
    (tmp_path / "languages/nl/lexicon.toml").write_text('yes = "jawel"\nno = "nee"')
    with pytest.raises(InputError, match="restart the kiosk to change a language pack"):
        versions.read()
    assert lexicon("nl").yes == "(?:ja)"

    shutil.rmtree(tmp_path / "languages")
    for running in (None, pickle.loads(pickle.dumps(kiosk))):
        packs._in_use.clear()
        restarted = Versions(tmp_path, "test", Runtime(cache=tmp_path / "cache"), running)
        assert restarted.read_or_last_good(with_skills=True).kiosk == kiosk
        assert lexicon("nl").yes == "(?:ja)"


@pytest.mark.parametrize(
    ("settings", "languages"),
    [
        ("", ("en",)),
        ('language = "FR"', ("fr",)),
        ('languages = ["de_DE", "en-GB", "EN"]', ("de", "en")),
        ('language = "es"\nlanguages = ["es-MX", "it"]', ("es", "it")),
    ],
)
def test_the_first_language_is_the_default(tmp_path, settings, languages):
    loaded = kiosk_with(tmp_path, settings).settings
    assert (loaded.language, loaded.languages) == (languages[0], languages)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ('languages = ["en", "German"]', 'no language "German". Use one of: de, en, es, fr, it'),
        ('language = "es"\nlanguages = ["en", "es"]', 'the default is the first of "languages"'),
        ("languages = []", "length >= 1"),
        ('[phrases]\ngreeting_de = "Hallo"', "not among the kiosk's languages"),
        ('[phrases]\ngreeting = "Hi"\ngreeting_en = "Hi"', "a second time"),
        ('languages = ["en", "de"]\n[phrases]\nask_for_de = "Was?"', "must hold {name}"),
    ],
)
def test_wrong_settings_are_refused(tmp_path, settings, message):
    with pytest.raises(InputError, match=message):
        kiosk_phrases(kiosk_with(tmp_path, settings))


def test_each_language_has_its_own_phrases(tmp_path):
    overrides = 'name_it = "Say it."\ngreeting_de = "Servus!"\nneed_details = "More."'
    kiosk = kiosk_with(tmp_path, f'languages = ["en", "de", "it"]\n[phrases]\n{overrides}')
    english, german, italian = (kiosk_phrases(kiosk, code) for code in (None, "de", "it"))
    assert (english["name_it"], german["greeting"]) == ("Say it.", "Servus!")
    assert italian["name_it"] == packs.pack("it").phrases["name_it"]
    assert german["untranslated"] == "Das habe ich nur auf Englisch."


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("Costa 12,50 €, o 1 €, o 0,50 €.", "Costa 12 euro e 50, o un euro, o 50 centesimi."),
        ("Dalle 9.30 alle 17:00", "Dalle 9 e 30 alle 17"),
        ("Il 01/05/2027, al 2° piano", "Il primo maggio 2027, al secondo piano"),
        ("1/2 ora, 2 mila €, 3 milioni €", "mezza ora, 2000 euro, 3 milioni di euro"),
    ],
)
def test_italian_is_read_aloud(written, said):
    assert aloud(written, "it") == said


def test_italian_days_times_and_hours_are_understood(tmp_path):
    words = lexicon("it")
    assert read_day("non domani, il primo maggio", TUESDAY, words) == date(2027, 5, 1)
    assert read_day("venerdì prossimo", TUESDAY, words) == date(2027, 3, 5)
    assert read_time("alle tre e un quarto", words) == time(15, 15)
    assert read_time("alle otto meno dieci di sera", words) == time(19, 50)
    (tmp_path / "tables").mkdir()
    (tmp_path / "tables/orari.csv").write_text("Giorno,Orario\nlun,chiuso\nmar-dom,9:00-17:30\n")
    content = read_content(kiosk_with(tmp_path, 'language = "it"'))
    tables = Tables(content.tables, None, words, content.phrases)
    found = tables.look_up("Siete aperti domani?", None, datetime(2027, 3, 2, 12), "")
    assert "dalle 9:00 alle 17:30" in found.reply.text
