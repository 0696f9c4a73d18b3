"""Greedy generation with a converted sequence-to-sequence model, quantised and without PyTorch."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import ctranslate2
from sentencepiece import SentencePieceProcessor
from tokenizers import Tokenizer

from feedwarden.errors import SetupError
from feedwarden.models.bundle import digest
from feedwarden.models.contract import Hardware
from feedwarden.models.export import exported
from feedwarden.models.headline.conversion import NETWORK, PIECES, TOKENIZER, VERSION
from feedwarden.models.runtime import thread_count
from feedwarden.settings.headlines import Seq2Seq

MAX_INPUT_TOKENS = 192
MAX_OUTPUT_TOKENS = 128
_BATCH_TOKENS = 2048
_END = "</s>"


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def export_name(source: Seq2Seq) -> str:
    """A folder is known by its content, so that new weights in it are converted anew."""
    folder = Path(source.model)
    identity = digest(folder) if folder.is_dir() else (source.model, source.revision)
    return f"seq2seq-{re.sub(r'[^A-Za-z0-9.-]', '', folder.name)}-{fingerprint(identity)}"


def export_pretrained(source: Seq2Seq) -> Path:
    builder = "feedwarden.models.headline.conversion:convert_pretrained"
    return exported(export_name(source), builder, source.model, source.revision)


def fill_prompt(prompt: str, text: str, relation: str = "") -> str:
    """The text goes in last, so that braces in it stay text."""
    return prompt.replace("{relation}", relation).replace("{text}", text)


class _Vocabulary(Protocol):
    def split(self, text: str, opening: str | None) -> list[str]: ...

    def join(self, tokens: list[str]) -> str: ...


class _HubVocabulary:
    def __init__(self, path: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(path))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()

    def split(self, text: str, opening: str | None) -> list[str]:
        ids = self._tokenizer.encode(text, add_special_tokens=opening is None).ids
        tokens = [str(self._tokenizer.id_to_token(each)) for each in ids]
        return [opening, *tokens, _END] if opening else tokens

    def join(self, tokens: list[str]) -> str:
        ids = map(self._tokenizer.token_to_id, tokens)
        return str(self._tokenizer.decode([each for each in ids if each is not None]))


class _PieceVocabulary:
    def __init__(self, path: Path) -> None:
        self._pieces = SentencePieceProcessor(model_file=str(path))

    def split(self, text: str, opening: str | None) -> list[str]:
        return [*filter(None, [opening]), *self._pieces.encode(text, out_type=str), _END]

    def join(self, tokens: list[str]) -> str:
        return "".join(tokens).replace("▁", " ")


def _open_network(path: Path, hardware: Hardware) -> ctranslate2.Translator:
    if hardware.device == "cpu" or hardware.emulated:
        cores = thread_count(hardware)
        return ctranslate2.Translator(str(path), inter_threads=cores, intra_threads=1)
    try:
        # T5 overflows float16, so a GPU without bfloat16 keeps to int8 with float32.
        offered = ctranslate2.get_supported_compute_types("cuda", hardware.gpu)
        precision = "bfloat16" if "bfloat16" in offered else "default"
        return ctranslate2.Translator(
            str(path), "cuda", device_index=hardware.gpu, compute_type=precision
        )
    except (RuntimeError, ValueError) as error:
        cause = f"GPU {hardware.gpu} was asked for, but CTranslate2 cannot use it: {error}"
        raise SetupError(cause) from error


class Generator:
    """One model in memory, whatever the number of languages or prompts that it serves."""

    def __init__(self, folder: Path, hardware: Hardware) -> None:
        self.version = (folder / VERSION).read_text()
        self._vocabulary: _Vocabulary = (
            _HubVocabulary(folder / TOKENIZER)
            if (folder / TOKENIZER).exists()
            else _PieceVocabulary(folder / PIECES)
        )
        self._network = _open_network(folder / NETWORK, hardware)

    def generate(
        self,
        prompts: Sequence[str],
        source_token: str | None = None,
        target_token: str | None = None,
    ) -> list[str]:
        forced = [target_token] if target_token else []
        sources = [self._vocabulary.split(prompt, source_token) for prompt in prompts]
        # Padding changes the rounding, and with it one answer in seven. On a CPU, only prompts of
        # one length share a batch, so that no answer depends on its neighbours.
        on_cpu = self._network.device == "cpu"
        batches: defaultdict[int, list[int]] = defaultdict(list)
        for row, tokens in enumerate(sources):
            batches[len(tokens) if on_cpu else 0].append(row)
        pending: dict[int, ctranslate2.AsyncTranslationResult] = {}
        for rows in batches.values():
            started = self._network.translate_batch(
                [sources[row] for row in rows],
                target_prefix=[forced] * len(rows) if forced else None,
                asynchronous=True,
                beam_size=1,
                use_vmap=True,
                batch_type="tokens",
                max_batch_size=_BATCH_TOKENS,
                max_input_length=MAX_INPUT_TOKENS,
                max_decoding_length=MAX_OUTPUT_TOKENS,
            )
            pending |= dict(zip(rows, started, strict=True))
        written = (pending[row].result().hypotheses[0] for row in range(len(prompts)))
        return [self._vocabulary.join(tokens[len(forced) :]).strip() for tokens in written]
