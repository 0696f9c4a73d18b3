"""Run an exported text encoder on batches of like length."""

import hashlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray
from tokenizers import Tokenizer

from feedwarden.models.bundle import BaseModel, digest
from feedwarden.models.contract import Hardware
from feedwarden.models.export import exported
from feedwarden.models.runtime import open_session, thread_count

Vectors = NDArray[np.float32]
MAX_TOKENS = 256
EXPORT_FORMAT = 2
"""Raise it whenever exporting would write different files."""
_CPU_TOKENS = 384
"""Small enough for a layer's activations to stay in the core's cache."""
_GPU_TOKENS = 16384


def precision_for(hardware: Hardware) -> str:
    return "fp16" if hardware.device == "cuda" else "int8"


def export_name(base: BaseModel, *variant: str) -> str:
    """A cache folder's name, unique to the base model's content and to `variant`."""
    local = Path(base.name)
    identity = (digest(local) if local.is_dir() else base, variant, EXPORT_FORMAT)
    return f"{local.name}-{hashlib.sha256(repr(identity).encode()).hexdigest()[:12]}"


class TextEncoder:
    """Texts to mean-pooled vectors. A text's vector does not depend on its batch."""

    def __init__(self, folder: Path, hardware: Hardware, max_tokens: int = MAX_TOKENS) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(max_tokens)
        self._table = np.asarray(np.load(folder / "tokens.npy", mmap_mode="r"))
        # A core per batch is faster than every core on each: the matrices are small.
        one_core = replace(hardware, threads=1)
        self._stages = [open_session(each, one_core) for each in sorted(folder.glob("stage*.onnx"))]
        on_cpu = hardware.device == "cpu"
        self._cores = ThreadPoolExecutor(thread_count(hardware) if on_cpu else 1)
        self._batch_tokens = _CPU_TOKENS if on_cpu else _GPU_TOKENS

    @classmethod
    def frozen(cls, base: BaseModel, hardware: Hardware, max_tokens: int = 128) -> "TextEncoder":
        """The base model as it was published."""
        precision = precision_for(hardware)
        builder = "feedwarden.models.text.encoder_export:build_frozen"
        folder = exported(
            export_name(base, precision), builder, base.name, base.revision, precision
        )
        return cls(folder, hardware, max_tokens)

    def encode(self, texts: Sequence[str]) -> Vectors:
        """Through every stage. Text past `max_tokens` is cut off."""
        parts = []
        for start in range(0, max(len(texts), 1), 2048):
            states = self.embed(texts[start : start + 2048])
            for stage in range(len(self._stages)):
                pooled, states = self.run_stage(stage, states)
            parts.append(pooled)
        return np.concatenate(parts)

    def embed(self, texts: Sequence[str]) -> list[Vectors]:
        """Per text, a row per token: the input of stage 0."""
        return [self._table[each.ids] for each in self._tokenizer.encode_batch_fast(list(texts))]

    def run_stage(self, stage: int, states: Sequence[Vectors]) -> tuple[Vectors, list[Vectors]]:
        """The pooled vectors after this stage, and per text the input of the next."""
        session = self._stages[stage]
        pooled, following = [np.empty(0, np.float32)] * len(states), list(states)

        def run(rows: list[int]) -> None:
            shape = (len(rows), *states[rows[-1]].shape)
            padded, mask = np.zeros(shape, np.float32), np.zeros(shape[:2], np.int64)
            for at, row in enumerate(rows):
                padded[at, : len(states[row])] = states[row]
                mask[at, : len(states[row])] = 1
            vectors, outputs = session.run(None, {"states": padded, "mask": mask})
            for at, row in enumerate(rows):
                pooled[row], following[row] = vectors[at], outputs[at, : len(states[row])]

        batches = list(self._like_lengths([len(each) for each in states]))
        list((self._cores.map if len(batches) > 1 else map)(run, reversed(batches)))
        empty = np.empty((0, self._table.shape[1]), np.float32)
        return np.stack(pooled) if pooled else empty, following

    def _like_lengths(self, lengths: list[int]) -> Iterator[list[int]]:
        rows: list[int] = []
        tokens = 0
        for row in sorted(range(len(lengths)), key=lengths.__getitem__):
            padded = (len(rows) + 1) * lengths[row]
            padding = padded - tokens - lengths[row]
            if rows and (padded > self._batch_tokens or padding > self._batch_tokens // 16):
                yield rows
                rows, tokens = [], 0
            rows.append(row)
            tokens += lengths[row]
        if rows:
            yield rows
