from safetensors.torch import load_file

from feedwarden import Settings
from feedwarden.models.image.encoders import tuned_file
from feedwarden.models.image.model import read_bundle
from feedwarden_training.images.recipe import Recipe, train_image


def test_the_served_bundle_knows_what_it_was_taught(bundle, examples, read_by):
    *hateful, harmless = read_by(bundle, examples[:4])
    assert hateful == [each.labels for each in examples[:3]]
    assert harmless["hate"] == "not_hate"


def test_only_the_tuned_layers_are_in_the_bundle(bundle):
    for role in ("vision", "text"):
        names = list(load_file(tuned_file(bundle, role)))
        assert any(".1." in name and name.endswith(".left") for name in names)
        assert not any(".0." in name or "embeddings" in name for name in names)


def test_frozen_encoders_learn_too_and_add_no_layers(bundle, examples, tmp_path):
    recipe = Recipe(read_bundle(bundle)[0].bases, vision_layers=0)
    quality = train_image(examples, tmp_path, recipe, Settings())
    assert quality["cv.hate.ensemble.f1"] == quality["cv.target.ensemble.f1"] == 1
    assert not list(tmp_path.glob("tuned-*"))
