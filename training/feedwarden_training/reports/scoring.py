"""Decide on labelled posts, in one pass, under the settings in use and a candidate's."""

import base64
import io
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import msgspec
from rich.console import Console

from feedwarden.errors import SetupError
from feedwarden.events.dead_letter import DeadLetter
from feedwarden.events.decision import Decision
from feedwarden.inputs.posts import BadRow, LabelledPost
from feedwarden.models.bundle import MANIFEST, Manifest
from feedwarden.moderator import BATCH_CHARS, Moderator
from feedwarden.pipelines.fetch import inline_bytes, is_inline
from feedwarden.read_ahead import read_ahead
from feedwarden.settings import Settings
from feedwarden_training.reports.cases import Case

SHOWN_CHARS = 500
_BATCH_POSTS = 256
_THUMBNAIL = (200, 200)


def variant(settings: Settings, bundles: Sequence[Path], policy: Path | None) -> Settings:
    """Each bundle replaces that of the model its manifest names."""
    named = {_model_of(bundle): bundle for bundle in bundles}
    if len(named) < len(bundles):
        raise SetupError("two bundles are for one model; give one of them as --candidate-bundle")
    models = settings.models.model_copy(update={"bundles": {**settings.models.bundles, **named}})
    decisions = settings.decisions.model_copy(
        update={"policy": policy or settings.decisions.policy, "include_text": True}
    )
    return settings.model_copy(update={"models": models, "decisions": decisions})


def score_rows(
    rows: Iterable[LabelledPost | BadRow], settings: Settings, candidate: Settings | None
) -> tuple[list[Case], list[str]]:
    """The cases, and why each other row was left out."""
    cases: list[Case] = []
    faults: list[str] = []
    with ExitStack() as stack:
        moderators = [stack.enter_context(Moderator(s)) for s in (candidate, settings) if s]
        status = stack.enter_context(Console(stderr=True).status("Loading the models"))
        for batch in read_ahead(rows, _size, _BATCH_POSTS, BATCH_CHARS):
            faults += [str(row) for row in batch if isinstance(row, BadRow)]
            good = [row for row in batch if isinstance(row, LabelledPost)]
            outcomes = [each.assess([row.post for row in good]) for each in moderators]
            for row, *found in zip(good, *outcomes, strict=True):
                if refusal := next((each for each in found if isinstance(each, DeadLetter)), None):
                    faults.append(f"line {row.line}: {refusal.cause}: {refusal.detail}")
                else:
                    cases.append(_case(row, *found))
            status.update(f"{len(cases):,} posts scored")
    return cases, faults


def _model_of(bundle: Path) -> str:
    try:
        return msgspec.json.decode((bundle / MANIFEST).read_bytes(), type=Manifest[Any]).model
    except (OSError, msgspec.DecodeError) as error:
        raise SetupError(f"{bundle} is not a readable bundle: {error}") from None


def _size(row: LabelledPost | BadRow) -> int:
    return row.size if isinstance(row, BadRow) else row.post.size


def _case(row: LabelledPost, decision: Decision, before: Decision | None = None) -> Case:
    """Only what the page may show is kept, so that a large file fits in memory."""
    text = decision.text or ""
    shown = text if len(text) <= SHOWN_CHARS else f"{text[:SHOWN_CHARS]}…"
    image = row.post.image
    thumbnail = _thumbnail(inline_bytes(image)) if image and is_inline(image) else None
    return Case(row.line, row.labels, _bare(decision), before and _bare(before), shown, thumbnail)


def _bare(decision: Decision) -> Decision:
    unset = msgspec.UNSET
    return msgspec.structs.replace(decision, text=unset, meta=unset, spans=unset, knowledge=unset)


def _thumbnail(content: bytes) -> str:
    """Drawn anew, so that the page carries none of the file's own bytes."""
    from feedwarden.models.image.decoding import decode

    picture, file = decode(content, most_frames=1)[0], io.BytesIO()
    picture.thumbnail(_THUMBNAIL)
    picture.save(file, "JPEG", quality=70)
    return f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"
