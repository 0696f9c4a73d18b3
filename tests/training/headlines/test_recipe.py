import shutil

from feedwarden import Settings
from feedwarden_training.headlines import corpus, evaluation, recipe
from feedwarden_training.headlines.protocol import report_protocol
from tests.training.headlines.conftest import invented, write

NO_TRANSLATORS = {"translators": {}, "back_translators": {}}


def test_a_built_bundle_is_served_and_reported_on(data, tmp_path, table_rows):
    recipe.train_headline(data, tmp_path, recipe.BASE, Settings())
    settings = Settings(models={"bundles": {"headline": tmp_path}}, headlines=NO_TRANSLATORS)
    evaluation.report(data, settings)
    rows = {row[0]: row[1:] for row in table_rows()}
    assert all(float(rows[name][2]) > 0.9 for name in corpus.ENGLISH_SETS)
    assert set(corpus.LANGUAGES) <= set(rows)

    evaluation.report_knowledge(data, settings)
    used_on = {row[0]: row[1] for row in table_rows()}
    assert (used_on["off"], used_on["always"]) == ("0.000", "1.000")


def test_a_headline_held_out_of_one_set_is_not_trained_on_from_another(data, tmp_path):
    shutil.copytree(data, tmp_path, dirs_exist_ok=True)
    held = corpus.read_set(data, corpus.MEDIABIAS, "test")[0]
    rows = [{"text": held.text.upper() + "!", "label": "left"}, *invented(1, "fresh")]
    write(tmp_path / "headlines" / corpus.ALLSIDES / "train.jsonl.gz", rows)
    kept = corpus.english_training(tmp_path)[corpus.ALLSIDES]
    assert [row.text for row in kept] == [rows[1]["text"]]


def test_the_papers_protocol_stands_beside_its_baselines(data, table_rows):
    report_protocol(data, recipe.BASE, corpus.MEDIABIAS, Settings(headlines=NO_TRANSLATORS))
    accuracy = {(row[0], row[1]): float(row[2]) for row in table_rows()}
    assert accuracy["all", "language's majority"] < 0.5 < accuracy["all", "TF-IDF"]
    assert accuracy["en", "knowledge"] > 0.9
    assert {("sl", "headline"), ("en", "both"), ("en", "both with attention")} <= set(accuracy)
