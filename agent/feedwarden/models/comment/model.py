"""Language, sentiment, offence and hate for a batch of comments."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from feedwarden.events.decision import Labels
from feedwarden.models.bundle import bundle_version, read_manifest
from feedwarden.models.comment.cascade import Cascade, Logits
from feedwarden.models.comment.config import ABUSE, SENTIMENT, SENTIMENTS, TASKS, CommentConfig
from feedwarden.models.comment.encoder_tiers import EncoderTiers
from feedwarden.models.comment.ngram_tier import NgramTier
from feedwarden.models.comment.reading import whole_text_logits, window_logits
from feedwarden.models.comment.spec import Comment, CommentResult
from feedwarden.models.comment.windows import windows
from feedwarden.models.contract import Hardware
from feedwarden.models.language.detector import Detection, LanguageDetector
from feedwarden.settings import Settings

WINDOWS_AT_ONCE = 512
"""Bounds the memory that a batch of long texts takes."""
TEXTS_AT_ONCE = 128
"""The encoder reads one such part of a batch while the next is normalised and detected."""
_Windows = list[tuple[str, str]]


class CommentModel:
    def __init__(self, bundle: Path, settings: Settings, hardware: Hardware) -> None:
        manifest = read_manifest(bundle, "comment", CommentConfig)
        self.version = bundle_version(bundle, "comment")
        self._config = manifest.config
        self._measured = manifest.languages
        self._detector = LanguageDetector(bundle / "language")
        routes, precision = self._config.routes, None
        if not settings.models.shortcuts:
            self.version += "-full"
            routes = {name: route.without_exits() for name, route in routes.items()}
            precision = "fp32"
        encoders = {
            key: EncoderTiers(base, bundle / f"{key}.safetensors", hardware, precision)
            for key, base in manifest.bases.items()
        }
        self._cascade = Cascade(NgramTier(bundle), encoders, routes)
        # With two, the cores stay busy while one part is between its tiers.
        self._readers = ThreadPoolExecutor(2)

    def predict(self, items: Sequence[Comment]) -> list[CommentResult]:
        starts = range(0, len(items), TEXTS_AT_ONCE)
        begun = [self._begin(items[at : at + TEXTS_AT_ONCE]) for at in starts]
        return [result for each in begun for result in self._finish(*each)]

    def _begin(
        self, items: Sequence[Comment]
    ) -> tuple[list[Detection], list[_Windows], list[Future[Logits]]]:
        texts = [item.text for item in items]
        detections = self._detector.detect(texts, [item.lang for item in items])
        parts = [windows(text) for text in texts]
        forms = [form for each in parts for _, form in each]
        routes = [
            self._config.route_name(found.language)
            for found, each in zip(detections, parts, strict=True)
            for _ in each
        ]
        chunks = (slice(at, at + WINDOWS_AT_ONCE) for at in range(0, len(forms), WINDOWS_AT_ONCE))
        submit, cascade = self._readers.submit, self._cascade
        by_chunk = [submit(window_logits, cascade, forms[at], routes[at]) for at in chunks]
        return detections, parts, by_chunk

    def _finish(
        self, detections: list[Detection], parts: list[_Windows], by_chunk: list[Future[Logits]]
    ) -> list[CommentResult]:
        if not by_chunk:
            return [_blank() for _ in parts]
        by_window = np.concatenate([each.result() for each in by_chunk])
        counts = np.array([len(each) for each in parts if each])
        lengths = np.array([len(form) for each in parts for _, form in each])
        logits = whole_text_logits(by_window, lengths, counts, for_labels=False)
        read = (found for found, each in zip(detections, parts, strict=True) if each)
        routes = (self._config.routes[self._config.route_name(each.language)] for each in read)
        offsets = np.array([route.label_offsets for route in routes])
        chosen = label_indices(
            whole_text_logits(by_window, lengths, counts, for_labels=True) + offsets
        )
        scored = zip(chosen.tolist(), probabilities(logits).tolist(), counts.cumsum(), strict=True)
        results = []
        for detection, each in zip(detections, parts, strict=True):
            if not each:
                results.append(_blank())
                continue
            indices, shares, end = next(scored)
            passage = None
            if len(each) > 1:
                passage = each[by_window[end - len(each) : end, ABUSE].max(1).argmax()][0]
            results.append(self._result(detection, indices, shares, passage))
        return results

    def _result(
        self, found: Detection, indices: list[int], shares: list[float], passage: str | None
    ) -> CommentResult:
        labels: Labels = {
            "sentiment": SENTIMENTS[indices[0]],
            "offensive": "offensive" if indices[1] else "not_offensive",
            "hate": "hate" if indices[2] else "not_hate",
        }
        gaps = []
        for task in TASKS:
            if found.language is not None and found.language not in self._measured[task]:
                labels[task] = None
                gaps.append(f"language_not_measured:{task}")
        negative, neutral, positive, offensive, hate, inoffensive, not_hate = shares
        scores = {
            "sentiment": {"negative": negative, "neutral": neutral, "positive": positive},
            "offensive": {"offensive": offensive, "not_offensive": inoffensive},
            "hate": {"hate": hate, "not_hate": not_hate},
        }
        return CommentResult(
            found.language, found.code_mixed, found.spans, labels, scores, gaps, passage
        )


def label_indices(logits: Logits) -> NDArray[np.intp]:
    """A column per task: the index in `SENTIMENTS`, then 1 for offensive, then 1 for hate."""
    return np.column_stack([logits[:, SENTIMENT].argmax(1), logits[:, ABUSE] > 0])


def probabilities(logits: Logits) -> NDArray[np.float64]:
    """Of the five outputs, then of not offensive and not hate."""
    odds = np.exp(np.clip(logits, -30, 30).astype(np.float64))
    sentiment = odds[:, SENTIMENT] / odds[:, SENTIMENT].sum(1, keepdims=True)
    abuse = np.round(odds[:, ABUSE] / (1 + odds[:, ABUSE]), 4)
    return np.round(np.hstack([sentiment, abuse, 1 - abuse]), 4)


def _blank() -> CommentResult:
    return CommentResult(None, False, [], dict.fromkeys(TASKS), {}, ["empty_text"], None)
