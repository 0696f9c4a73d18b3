"""Read a policy file."""

import re
import tomllib
from pathlib import Path

import msgspec

from feedwarden.errors import SetupError
from feedwarden.policy.rules import Policy

DEFAULT_POLICY = Path(__file__).with_name("default.toml")


def load_policy(path: Path | None = None) -> Policy:
    """Raises `SetupError`, naming the line or the rule at fault."""
    path = path or DEFAULT_POLICY
    try:
        return msgspec.convert(tomllib.loads(path.read_text("utf-8-sig")), Policy)
    except msgspec.ValidationError as error:
        fault = re.sub(r"\$\.rules\[(\d+)\]\.?", lambda at: f"rule {int(at[1]) + 1} ", str(error))
        raise SetupError(f"policy {path}: {fault.replace('`', '').strip()}") from None
    except (OSError, ValueError) as error:
        raise SetupError(f"cannot read policy {path}: {error}") from None
