import random

import pytest
import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import BertConfig, BertModel, PreTrainedTokenizerFast, ViTConfig, ViTModel

from feedwarden import Settings
from feedwarden.models.contract import Hardware
from feedwarden.models.image.model import ImageModel
from feedwarden.models.image.spec import ImageItem
from feedwarden_training.images.corpus import CRISIS, Example
from feedwarden_training.images.recipe import Recipe, bases_with, train_image
from tests.fixtures.pictures import encoded, poster

WORDS = {"individual": "wolves", "community": "foxes", "organization": "bears", None: "lambs"}
SIZES = {
    "hidden_size": 16,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 16,
}


@pytest.fixture(scope="package", autouse=True)
def own_feature_store(tmp_path_factory):
    """The exported models are shared with other tests; stored features are not."""
    folder = tmp_path_factory.mktemp("features")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("feedwarden_training.store.cache_folder", lambda _: folder)
        yield


@pytest.fixture(scope="package")
def examples():
    """Hate is red and names a beast of prey, which also gives its target."""
    rng, rows = random.Random(0), []
    for target in [*WORDS, None, None] * 50:
        shades = [rng.randrange(80) for _ in range(3)]
        shades[0 if target else 1] += 170
        labels = {"hate": "hate", "target": target} if target else {"hate": "not_hate"}
        text = f"the {WORDS[target]}"
        image = encoded(poster(text, (320, 160), tuple(shades), "white"))
        rows.append(Example(CRISIS, image, labels, text))
    return [*rows, Example("harm-p", None, {"hate": "hate"}, "the wolves")]


@pytest.fixture(scope="session")
def read_by():
    """The labels that a bundle, as it is served, gives examples, whose text it must read itself."""

    def labels(bundle, examples):
        items = [ImageItem(each.image) for each in examples]
        return [each.labels for each in ImageModel(bundle, Settings(), Hardware()).predict(items)]

    return labels


@pytest.fixture(scope="package")
def bundle(tmp_path_factory, examples):
    """On tiny random encoders, whose top layers it fine-tunes."""
    vision, text, out = map(tmp_path_factory.mktemp, ("tiny-vision", "tiny-text", "bundle"))
    torch.manual_seed(0)
    ViTModel(ViTConfig(image_size=16, patch_size=8, **SIZES)).save_pretrained(vision)
    (vision / "preprocessor_config.json").write_text('{"image_mean": [0.5], "image_std": [0.5]}')
    vocabulary = {word: at for at, word in enumerate(["[PAD]", "[UNK]", "the", *WORDS.values()])}
    tokenizer = Tokenizer(models.WordLevel(vocabulary, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[UNK]", 1), ("[UNK]", 1))
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="[PAD]").save_pretrained(text)
    BertModel(BertConfig(vocab_size=len(vocabulary), **SIZES)).save_pretrained(text)
    recipe = Recipe(bases_with(str(vision), str(text)), vision_layers=1, text_layers=1, epochs=12)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("feedwarden_training.images.towers.RANK", 6)
        train_image(examples, out, recipe, Settings())
    return out
