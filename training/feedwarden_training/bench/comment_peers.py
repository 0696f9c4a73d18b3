"""XLM-R base, the encoder behind Detoxify multilingual, as it comes and tuned. One task."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from feedwarden.events.post import Post
from feedwarden.models.contract import Hardware
from feedwarden.models.export import exported
from feedwarden.models.runtime import open_session, thread_count

MODEL = "FacebookAI/xlm-roberta-base"
MAX_TOKENS = 512
_BATCH_TOKENS = {"cpu": 1024, "cuda": 16384}


class StockPeer:
    """A `transformers` pipeline with batches of 32."""

    def __init__(self, hardware: Hardware) -> None:
        import torch
        from transformers import logging, pipeline

        logging.set_verbosity_error()
        torch.set_num_threads(thread_count(hardware))
        dtype = torch.float16 if hardware.device == "cuda" else torch.float32
        self._pipeline = pipeline("text-classification", MODEL, device=hardware.device, dtype=dtype)

    def __call__(self, posts: Sequence[Post]) -> Any:
        texts = [post.text for post in posts]
        return self._pipeline(texts, batch_size=32, truncation=True, max_length=MAX_TOKENS)


class TunedPeer:
    """ONNX Runtime with fused attention, int8 (fp16 on a GPU), and batches sorted by length."""

    def __init__(self, hardware: Hardware) -> None:
        from tokenizers import Tokenizer

        name = f"peer-xlm-roberta-base-{hardware.device}"
        folder = exported(name, f"{__name__}:build_tuned", hardware.device)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.enable_truncation(MAX_TOKENS)
        self._session = open_session(folder / "model.onnx", hardware)
        self._batch_tokens = _BATCH_TOKENS[hardware.device]

    def __call__(self, posts: Sequence[Post]) -> Any:
        encoded = self._tokenizer.encode_batch_fast([post.text for post in posts])
        waiting, logits = sorted((each.ids for each in encoded), key=len), []
        while waiting:
            longest = len(waiting[-1])
            batch = [waiting.pop() for _ in range(min(len(waiting), self._batch_tokens // longest))]
            ids = np.array([each + [1] * (longest - len(each)) for each in batch])
            logits += self._session.run(None, {"ids": ids, "mask": (ids != 1).astype(np.int64)})
        return logits


def build_tuned(folder: Path, device: str) -> None:
    import torch
    from onnxruntime.quantization import quantize_dynamic
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    from feedwarden.models.onnx_export import export_onnx

    class Classifier(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            load = AutoModelForSequenceClassification.from_pretrained
            self.model = load(MODEL, attn_implementation="eager")

        def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> Any:
            return self.model(input_ids=ids, attention_mask=mask).logits

    AutoTokenizer.from_pretrained(MODEL).backend_tokenizer.save(str(folder / "tokenizer.json"))
    ids = torch.tensor([[0, 9, 8, 2], [0, 9, 2, 1]])
    inputs = {"ids": ids, "mask": (ids != 1).long()}
    axes = {name: {0: "texts", 1: "tokens"} for name in inputs}
    if device == "cuda":
        export_onnx(
            Classifier(), inputs, ["logits"], axes, folder / "model.onnx", "fp16", (12, 768)
        )
        return
    export_onnx(Classifier(), inputs, ["logits"], axes, folder / "full.onnx", "fp32", (12, 768))
    quantize_dynamic(
        folder / "full.onnx", folder / "model.onnx", extra_options={"DefaultTensorType": 1}
    )
    for path in folder.glob("full.*"):
        path.unlink()
