import io
import random

import pytest
import torch
from PIL import Image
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
    for target in [*WORDS, None, None] * 20:
        shades = [rng.randrange(80) for _ in range(3)]
        shades[0 if target else 1] += 170
        labels = {"hate": "hate", "target": target} if target else {"hate": "not_hate"}
        image = encoded(poster(size=(32, 32), paper=tuple(shades)))
        rows.append(Example(CRISIS, image, labels, f"the {WORDS[target]}"))
    return [*rows, Example("harm-p", None, {"hate": "hate"}, "the wolves")]


@pytest.fixture(scope="session")
def read_by():
    """The labels that a bundle, as it is served, gives examples with their text drawn on them."""

    def labels(bundle, examples):
        papers = [Image.open(io.BytesIO(each.image)).getpixel((0, 0)) for each in examples]
        items = [
            ImageItem(encoded(poster(each.transcript, (320, 160), paper, "white")))
            for each, paper in zip(examples, papers, strict=True)
        ]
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
    recipe = Recipe(bases_with(str(vision), str(text)), vision_layers=1, text_layers=1, epochs=30)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("feedwarden_training.images.towers.RANK", 6)
        train_image(examples, out, recipe, Settings())
    return out
