import ctranslate2
import pytest

from feedwarden import Settings
from feedwarden.errors import SetupError
from feedwarden.models.contract import Hardware
from feedwarden.models.headline import translator
from feedwarden.models.headline.spec import Passage
from feedwarden.models.headline.translator import TranslatorModel, forget_failures
from tests.fixtures.marian import BACK_TEXT, BACK_TOKEN, ROMANIAN


def load(device="cpu", **headlines):
    return TranslatorModel(None, Settings(headlines=headlines), Hardware(device, threads=1))


def test_a_marian_folder_translates_both_ways_in_one_batch(marian):
    model = load(
        translators={"ro": {"model": marian}},
        back_translators={"ro": {"model": marian, "source_token": BACK_TOKEN}},
        translate_back=True,
    )
    first, second = ROMANIAN
    items = [Passage(second, "ro"), Passage(first, "en", "ro"), Passage(first, "ro")]
    texts = [each.text for each in model.predict(items)]
    assert texts == [ROMANIAN[second], BACK_TEXT, ROMANIAN[first]]


def test_a_language_with_no_translator_gets_the_reason_and_the_others_work(marian, tmp_path):
    model = load(translators={"ro": {"model": marian}, "cs": {"model": f"{tmp_path}/absent"}})
    broken, unset, working = model.predict([Passage("Da", each) for each in ("cs", "fi", "ro")])
    assert (broken.text, unset.text, working.fault) == (None, None, None)
    assert "absent cannot be loaded" in broken.fault
    assert "none is set" in unset.fault


def test_the_version_follows_the_prompt_and_what_is_loaded(marian):
    tables = [{}, {"ro": {"model": marian}}, {"ro": {"model": marian, "prompt": "ro: {text}"}}]
    assert len({load(translators=table).version for table in [*tables, tables[1]]}) == 3


def test_a_failed_download_is_tried_again_on_request_or_after_a_while(tmp_path, monkeypatch):
    attempts = []

    def fail(source):
        attempts.append(source.model)
        raise SetupError("no network")

    def attempts_after_loading():
        load(translators={"cs": {"model": "someone/translator"}})
        return len(attempts)

    monkeypatch.setenv("FEEDWARDEN_CACHE", str(tmp_path))
    monkeypatch.setattr(translator, "export_pretrained", fail)
    assert [attempts_after_loading(), attempts_after_loading()] == [1, 1]
    forget_failures()
    assert attempts_after_loading() == 2
    monkeypatch.setattr(translator, "RETRY_SECONDS", -1)
    assert attempts_after_loading() == 3


@pytest.mark.skipif(ctranslate2.get_cuda_device_count() > 0, reason="there is a GPU")
def test_a_gpu_that_cannot_be_used_is_an_error(marian):
    with pytest.raises(SetupError, match="GPU 0 was asked for"):
        load("cuda", translators={"ro": {"model": marian}})
