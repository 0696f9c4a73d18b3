import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feedwarden.errors import SetupError
from feedwarden.models.bundle import shipped_bundle
from feedwarden.models.language import evidence
from feedwarden.models.language.detector import LanguageDetector

FOLDER = shipped_bundle("comment") / "language"
SUPPORTED = {
    "we should meet again next week": "en",
    "Luka Dončić je spet blestel proti Los Angeles Lakers": "sl",
    "jutri bo dezevalo cel dan": "sl",
    "on se gare sur le parking ce week-end": "fr",
    "смотрел Game of Thrones всю ночь": "ru",
    "wo mere sath the aur hum ghar ja rahe the": "hi",
    "मुझे यह गाना बहुत पसंद है": "hi",
    "enakku romba pasikkuthu": "ta",
    "இந்த பாடல் மிகவும் பிடிக்கும்": "ta",
    "ഇത് വളരെ നല്ല സിനിമയാണ്": "ml",
    "ಈ ಹಾಡು ತುಂಬಾ ಚೆನ್ನಾಗಿದೆ": "kn",
    "I had biryani and lassi for lunch": "en",
    "Y0u are a w0rthl3ss i d i о t": "en",
}
UNSUPPORTED = {
    "Das ist eine gute Idee": "de",
    "ne znam što da radim sutra": "hr",
    "я не знаю, що робити завтра": "uk",
    "ты поўны дурань і нічога не разумееш": "be",
    "सरकारने हा निर्णय मागे घ्यावा": "mr",
    "यो सरकार काम गर्दैन": "ne",
    "mala ha chitrapat khup avadla": "und",
    "nenu ee cinema chusanu chala bagundi": "und",
    "ሰላም፣ ዛሬ አየሩ ጥሩ ነው": "und",
    "今天天气很好": "zh",
}


@pytest.fixture(scope="module")
def detector():
    return LanguageDetector(FOLDER)


@pytest.mark.parametrize(("text", "language"), (SUPPORTED | UNSUPPORTED).items())
def test_text_in_one_language_is_not_mixed(detector, text, language):
    [found] = detector.detect([text])
    assert (found.language, found.code_mixed) == (language, False)


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("to je bilo really awesome", {"sl": "to je bilo", "en": "really awesome"}),
        ("😀 @ana by the way, ты где сейчас", {"en": "by the way", "ru": "ты где сейчас"}),
        ("nobody cares tum kya sochte ho", {"en": "nobody cares", "hi": "tum kya sochte ho"}),
    ],
)
def test_spans_point_at_each_languages_words(detector, text, parts):
    [found] = detector.detect([text])
    assert {span.language: text[span.start : span.end] for span in found.spans} == parts
    assert found.code_mixed
    assert {found.language, "en"} == parts.keys()


@pytest.mark.parametrize("text", ["", "ok", "hahaha", "❤️❤️", "12345", "@ana http://a.example"])
def test_some_text_has_no_language(detector, text):
    assert detector.detect([text])[0].language is None


def test_a_hint_settles_a_close_call_and_no_other(detector):
    texts = ["to je dobro", "to je dobro", "Das ist eine gute Idee"]
    found = detector.detect(texts, ["sl-SI", "hr", "en"])
    assert [each.language for each in found] == ["sl", "hr", "de"]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.text(max_size=40) | st.sampled_from([*SUPPORTED, *UNSUPPORTED]), max_size=6))
def test_any_text_is_read_the_same_alone_and_in_a_batch(detector, texts):
    together = detector.detect(texts)
    assert together == [detector.detect([text])[0] for text in texts]
    for text, found in zip(texts, together, strict=True):
        edges = [0, *(at for span in found.spans for at in (span.start, span.end)), len(text)]
        assert edges == sorted(edges)


def test_forgetting_tokens_changes_no_result(detector, monkeypatch):
    expected = detector.detect(list(SUPPORTED))
    monkeypatch.setattr(evidence, "REMEMBERED_TOKENS", 3)
    fresh = LanguageDetector(FOLDER)
    assert [fresh.detect([text])[0] for text in SUPPORTED] == expected


def test_a_missing_model_is_a_setup_error(tmp_path):
    with pytest.raises(SetupError, match="not a readable language model"):
        LanguageDetector(tmp_path)
