from safetensors.torch import load_file

from feedwarden import Settings
from feedwarden.models.contract import Hardware
from feedwarden.models.image.encoders import tuned_file
from feedwarden.models.image.model import ImageModel
from feedwarden.models.image.spec import ImageItem


def test_the_served_bundle_knows_what_it_was_taught(bundle, examples):
    model = ImageModel(bundle, Settings(), Hardware())
    results = model.predict([ImageItem(each.image, each.transcript) for each in examples[:4]])
    assert [each.labels["hate"] for each in results] == ["hate", "hate", "hate", "not_hate"]
    assert [each.labels["target"] for each in results[:3]] == [
        each.labels["target"] for each in examples[:3]
    ]


def test_only_the_tuned_layers_are_in_the_bundle(bundle):
    for role in ("vision", "text"):
        names = list(load_file(tuned_file(bundle, role)))
        assert names
        assert all(".1." in name for name in names)
