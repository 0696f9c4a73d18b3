"""The CASE 2023 paper's stack as its libraries come, in fp32: the peer that images are timed on."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
import spacy
import torch
from PIL import Image
from rapidocr import RapidOCR
from transformers import AutoModel, AutoTokenizer, logging

from feedwarden.models.contract import Hardware
from feedwarden.models.image.entities import spacy_folder
from feedwarden.models.runtime import thread_count
from feedwarden_training.images.recipe import SIGLIP

VISION = "microsoft/swin-base-patch4-window7-224"
TEXT = "FacebookAI/xlm-roberta-base"
"""Its layers have the size of the paper's ELECTRA base, and the comment peers use it too."""
_SIDE = 224


class PaperStack:
    """The encoders alone: the small classifiers on top of them are left out, in its favour."""

    def __init__(self, hardware: Hardware) -> None:
        threads, self._device = thread_count(hardware), hardware.device
        logging.set_verbosity_error()
        torch.set_num_threads(threads)
        self._ocr = RapidOCR(
            params={
                "Global.log_level": "error",
                "EngineConfig.onnxruntime.intra_op_num_threads": threads,
            }
        )
        self._nlp = spacy.load(spacy_folder())
        self._vision, self._text, self._joint = (
            AutoModel.from_pretrained(name, revision=revision).to(self._device)
            for name, revision in ((VISION, None), (TEXT, None), (SIGLIP.name, SIGLIP.revision))
        )
        self._words = AutoTokenizer.from_pretrained(TEXT)
        self._joint_words = AutoTokenizer.from_pretrained(SIGLIP.name, revision=SIGLIP.revision)

    def __call__(self, files: Sequence[bytes]) -> list[Any]:
        return [self._encode(Image.open(io.BytesIO(file)).convert("RGB")) for file in files]

    @torch.inference_mode()
    def _encode(self, picture: Image.Image) -> Any:
        text = " ".join(getattr(self._ocr(picture), "txts", None) or ())
        square = np.asarray(picture.resize((_SIDE, _SIDE)), np.float32) / 127.5 - 1
        pixels = torch.from_numpy(square).permute(2, 0, 1)[None].to(self._device)
        words = self._words(text, truncation=True, max_length=512, return_tensors="pt")
        padded = self._joint_words(
            text, padding="max_length", truncation=True, max_length=64, return_tensors="pt"
        )
        return (
            self._vision(pixels).pooler_output.cpu(),
            self._text(**words.to(self._device)).pooler_output.cpu(),
            self._joint(padded["input_ids"].to(self._device), pixels).logits_per_image.cpu(),
            self._nlp(text).ents,
        )
