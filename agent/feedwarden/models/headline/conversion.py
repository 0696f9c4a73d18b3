"""The builders that convert a sequence-to-sequence model for CTranslate2, once."""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING

from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from feedwarden.models.bundle import BaseModel, digest

if TYPE_CHECKING:
    from transformers import PreTrainedModel

NETWORK = "network"
VERSION = "version"
TOKENIZER = "tokenizer.json"
PIECES = "source.spm"


def convert_pretrained(folder: Path, name: str, revision: str | None) -> None:
    if not Path(name).is_dir():
        # A model that cannot be fetched fails here, before the seconds that PyTorch takes to load.
        hf_hub_download(name, "config.json", revision=revision)
    _convert(folder, BaseModel(name, revision), None)


def convert_student(folder: Path, name: str, revision: str | None, weights: str) -> None:
    from feedwarden.models.headline.student import load_student

    base = BaseModel(name, revision)
    _convert(folder, base, load_student(base, Path(weights)))
    # Given the tokens that the student can write, CTranslate2 skips the rest of its output layer.
    tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
    tokens = (str(tokenizer.id_to_token(each)) for each in load_file(weights)["vocabulary"])
    (folder / NETWORK / "vmap.txt").write_text(f"\t{' '.join(tokens)}\n", "utf-8")


def _convert(folder: Path, base: BaseModel, model: "PreTrainedModel | None") -> None:
    """`model` stands in for the base model's own weights."""
    from ctranslate2.converters import TransformersConverter
    from transformers import AutoTokenizer

    converter = TransformersConverter(base.name, revision=base.revision)
    if model is not None:
        converter.load_model = lambda *args, **kwargs: model
    converter.convert(str(folder / NETWORK), quantization="int8")

    tokenizer = AutoTokenizer.from_pretrained(base.name, revision=base.revision)
    if tokenizer.is_fast:
        tokenizer.backend_tokenizer.save(str(folder / TOKENIZER))
    else:
        # Marian has a SentencePiece model per side, and M2M100 one for both.
        pieces = tokenizer.spm_files[0] if hasattr(tokenizer, "spm_files") else tokenizer.spm_file
        shutil.copyfile(pieces, folder / PIECES)
    (folder / VERSION).write_text(digest(folder))
