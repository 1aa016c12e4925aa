import pytest

from agents.speaker.reading.reader import TextReader
from agents.speaker.sentences import LONGEST_CHARS, sentences


def split(text, language="en"):
    return [" ".join(sentence.written) for sentence in sentences(text, TextReader(language, {}))]


@pytest.mark.parametrize(
    "parts",
    [
        [],
        ["Hello!", 'She said "go."', "Is it £2.50?", "Yes"],
        ["Dr. Lee shows J. M. W. Turner, e.g. Rain, at 5 p.m. on Fridays.", "Do come."],
        ["We close at 6 p.m.", "Tickets, maps etc.", "See example.org.", "Bye."],
    ],
)
def test_a_text_is_cut_where_its_sentences_end(parts):
    assert split(" ".join(parts)) == parts


def test_french_punctuation_stays_with_its_sentence():
    assert split("Vraiment ? Oui !", "fr") == ["Vraiment ?", "Oui !"]


def test_a_list_item_is_a_sentence_but_a_wrapped_line_is_not():
    text = "Hours\n\n- Ten to six\n- Closed on\nholidays"
    assert split(text) == ["Hours", "- Ten to six", "- Closed on holidays"]


def test_a_long_sentence_is_cut_after_a_clause():
    clause = "the east wing was added after the war and now houses all the fossils,"
    assert split(" ".join([clause] * 3)) == [f"{clause} {clause}", clause]


@pytest.mark.parametrize("text", ["word " * 400, "x" * 2000, "a, " + "long " * 100])
def test_no_part_is_too_long_and_no_word_is_lost(text):
    parts = sentences(text, TextReader("en", {}))
    assert [word for part in parts for word in part.written] == text.split()
    assert max(len(" ".join(part.spoken)) for part in parts) <= LONGEST_CHARS
