from agents.speaker.marks import visemes, word_times
from models.speech import Phone


def phones(*words):
    symbols = [(symbol, index) for index, word in enumerate(words) for symbol in word]
    return [Phone(*item, 10 * place, 10 * place + 10) for place, item in enumerate(symbols)]


def test_stress_and_length_marks_belong_to_their_vowel():
    shapes = visemes(phones("t\u0283\u02c8i\u02d0p. "))  # "Cheap."
    spans = [(shape.viseme, shape.start_ms, shape.end_ms) for shape in shapes]
    assert spans == [("CH", 0, 20), ("ih", 20, 50), ("PP", 50, 60), ("sil", 60, 80)]


def test_a_word_that_is_not_spoken_takes_no_time():
    words = word_times(["Up", "-", "me"], phones("ap, ", "", "mi "))
    assert [(word.start_ms, word.end_ms) for word in words] == [(0, 20), (20, 20), (40, 60)]
