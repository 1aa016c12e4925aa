from agents.nlp.language.sounds import SoundIndex, similarity


def test_spellings_of_one_sound_are_the_same_and_other_names_are_not():
    assert similarity("Leigh", "Lee", "en") == similarity("Meyer", "Maier", "de") == 1
    assert 0.8 < similarity("Patterson", "Peterson", "en") < 1
    assert similarity("Jones", "Peterson", "en") < 0.4
    assert similarity("", "", "en") == 0


def test_an_index_gives_the_closest_first():
    index = SoundIndex(["Patterson", "Jones", "Peterson"], "en")
    assert [name for name, _ in index.like("peter sun", 0.7)] == ["Peterson", "Patterson"]
