import pytest
from msgspec import Raw, msgpack

from feedwarden.engines.isolation import predict_isolating
from feedwarden.engines.model_process import ModelProcess
from feedwarden.models.comment.spec import Comment
from feedwarden.models.contract import Hardware, Refusal
from feedwarden_training.soak import stand_ins


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.setenv("FEEDWARDEN_MODELS_DEADLINE", "1")
    bundle = stand_ins.write_repository(tmp_path) / "comment" / "1" / "bundle"
    process = ModelProcess(f"{stand_ins.__name__}:COMMENT", bundle, Hardware())
    yield process
    process.close()


def refusals(model, *texts):
    items = [Raw(msgpack.encode(Comment(text))) for text in texts]
    results = predict_isolating(model.predict, items, model.probe)
    return [each.detail if isinstance(each, Refusal) else None for each in results]


def test_only_the_post_that_hangs_a_model_is_refused_and_its_retry_hangs_nothing(
    model, monkeypatch
):
    expected = [None, "no answer within 1 s", None]
    assert refusals(model, "a", "[hang]", "b") == expected
    assert refusals(model, "a") == [None]
    monkeypatch.setattr(model, "_start", lambda: pytest.fail("the model was restarted"))
    assert refusals(model, "a", "[hang]", "b") == expected


def test_a_batch_that_is_only_slow_is_answered_in_parts(model):
    assert refusals(model, *["[slow]"] * 60) == [None] * 60
