import shutil

import pytest

from feedwarden import Settings
from feedwarden.errors import SetupError
from feedwarden.models.bundle import MANIFEST, shipped_bundle
from feedwarden.models.contract import Hardware
from feedwarden.models.headline.model import HeadlineModel
from feedwarden.models.headline.spec import Headline

WEATHER = {
    "cs": "Zítra bude pršet a ochladí se",
    "en": "Tomorrow will be rainy and colder",
    "fi": "Huomenna sataa ja sää kylmenee",
    "ro": "Mâine va ploua și va fi mai frig",
    "sl": "Jutri bo deževalo in se bo ohladilo",
    "sv": "I morgon blir det regn och kallare",
}
POLITICS = {
    "cs": "Opozice kritizuje vládu za zvýšení daní",
    "en": "The opposition criticises the government for raising taxes",
    "fi": "Oppositio arvostelee hallitusta veronkorotuksista",
    "ro": "Opoziția critică guvernul pentru creșterea impozitelor",
    "sl": "Opozicija kritizira vlado zaradi zvišanja davkov",
    "sv": "Oppositionen kritiserar regeringen för höjda skatter",
}


def load(bundle=None, **headlines):
    settings = Settings(headlines=headlines)
    return HeadlineModel(bundle or shipped_bundle("headline"), settings, Hardware(threads=1))


def items(texts):
    return [Headline(text, language) for language, text in texts.items()]


@pytest.fixture(scope="module")
def eager():
    return load(min_confidence=0)


def test_only_political_headlines_get_a_label_however_low_the_threshold(eager):
    assert not any(each.political or each.polarity for each in eager.predict(items(WEATHER)))
    assert all(each.political and each.polarity for each in eager.predict(items(POLITICS)))


def test_the_language_does_not_decide_the_scores(eager):
    results = eager.predict([each for each in items(POLITICS) if each.language != "en"])
    for side in ("left", "right"):
        scores = [each.scores["polarity"][side] for each in results]
        assert max(scores) - min(scores) < 0.15


def test_a_result_does_not_depend_on_its_batch(eager):
    informed = Headline(POLITICS["en"], "en", "PersonX is angry")
    batch = [*items(WEATHER), Headline(""), informed, Headline("🙂"), Headline("tax " * 9000)]
    assert eager.predict(batch) == [eager.predict([each])[0] for each in batch]


def test_a_higher_threshold_abstains_with_the_same_scores_and_another_version(eager):
    strict = load(min_confidence=1)
    [sure], [unsure] = (model.predict(items(POLITICS)[:1]) for model in (eager, strict))
    assert (unsure.polarity, unsure.scores) == (None, sure.scores)
    assert strict.version != eager.version


def test_a_bundle_without_weights_is_named(tmp_path):
    shutil.copy(shipped_bundle("headline") / MANIFEST, tmp_path)
    with pytest.raises(SetupError, match="no readable weights"):
        load(tmp_path)


def test_what_is_not_political_leans_neither_way(eager):
    for result in eager.predict(items(WEATHER)):
        scores = result.scores["polarity"]
        assert scores["center"] > 0.6
        assert sum(scores.values()) == pytest.approx(1, abs=0.001)
