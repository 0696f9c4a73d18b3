from feedwarden.models.bundle import digest
from feedwarden.models.language.word_model import WordModel
from feedwarden_training.language.lexicons import Lexicon
from feedwarden_training.language.recipe import write_model


def lexicon(code, text, **traits):
    words = text.split()
    return Lexicon(code, dict.fromkeys(words, 0.8 / len(words)), len(words), **traits)


LEXICONS = [
    lexicon("en", "the thing with nothing rather weather thinking bathing", expected=True),
    lexicon("sl", "čez človek začetek večer reči često učitelj čas", expected=True),
    lexicon("hr", "što tko", spelled_like="sl", sibling="sl"),
]


def test_a_word_is_known_by_its_list_then_its_spelling_then_its_sibling(tmp_path):
    write_model(LEXICONS, tmp_path)
    costs = WordModel(tmp_path).costs(["the", "večer", "što", "withering", "večerček"])
    assert costs.argmin(axis=1).tolist() == [0, 1, 2, 0, 1]
    assert costs[1, 2] < costs[1, 1] + 2


def test_a_rebuild_repeats_the_tables(tmp_path):
    for name in "ab":
        write_model(LEXICONS, tmp_path / name)
    assert digest(tmp_path / "a") == digest(tmp_path / "b")
