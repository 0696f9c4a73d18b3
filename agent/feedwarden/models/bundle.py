"""A bundle: a folder with a manifest and the weights that were trained for Feedwarden."""

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

import msgspec

from feedwarden.errors import SetupError

if TYPE_CHECKING:
    from feedwarden.settings import Settings

FORMAT = 1
MANIFEST = "manifest.json"
SHIPPED = Path(__file__).parent.parent / "model_repo"
Config = TypeVar("Config")


class BaseModel(msgspec.Struct, frozen=True):
    """A pretrained model, by its name on the Hugging Face Hub or its folder."""

    name: str
    revision: str | None = None


class Manifest(msgspec.Struct, Generic[Config], frozen=True, kw_only=True):
    format: int = FORMAT
    model: str
    bases: dict[str, BaseModel]
    """By the role that each plays in the model."""
    training_data: list[str]
    languages: dict[str, list[str]]
    """By task: the languages that it was measured on."""
    config: Config
    """Thresholds, and whatever else the model's class reads."""
    quality: dict[str, float]


class _Header(msgspec.Struct):
    format: int
    model: str


def shipped_bundle(model: str) -> Path:
    return SHIPPED / model / "1" / "bundle"


def bundle_in_use(model: str, settings: "Settings") -> Path:
    return settings.models.bundle_of(model) or shipped_bundle(model)


def read_manifest(bundle: Path, model: str, config: type[Config]) -> Manifest[Config]:
    try:
        content = (bundle / MANIFEST).read_bytes()
        header = msgspec.json.decode(content, type=_Header)
        if header.format != FORMAT:
            raise SetupError(f"{bundle} has format {header.format}; this release reads {FORMAT}")
        if header.model != model:
            raise SetupError(f"{bundle} is a bundle for `{header.model}`, not for `{model}`")
        return msgspec.json.decode(content, type=Manifest[config])  # type: ignore[valid-type]
    except (OSError, msgspec.DecodeError) as error:
        raise SetupError(f"{bundle} is not a readable bundle: {error}") from error


def write_manifest(bundle: Path, manifest: Manifest[Config]) -> None:
    bundle.mkdir(parents=True, exist_ok=True)
    (bundle / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")


def digest(path: Path) -> str:
    """A short hash of a file, or of every file in a folder that is not hidden."""
    total = hashlib.sha256()
    for each in sorted(path.rglob("[!.]*")) if path.is_dir() else [path]:
        if each.is_file():
            with each.open("rb") as file:
                total.update(hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()[:12]


def bundle_version(bundle: Path, model: str) -> str:
    return f"{model}-{digest(bundle)}"
