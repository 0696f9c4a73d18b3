"""Settings, from `FEEDWARDEN_<TABLE>_<KEY>` variables over `feedwarden.toml` over defaults."""

import os
import tomllib
from pathlib import Path

from pydantic import ValidationError
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsError

from feedwarden.errors import SetupError
from feedwarden.settings.decisions import DecisionSettings
from feedwarden.settings.drift import DriftSettings
from feedwarden.settings.fetch import FetchSettings
from feedwarden.settings.headlines import HeadlineSettings
from feedwarden.settings.images import ImageSettings
from feedwarden.settings.input import InputSettings
from feedwarden.settings.kafka import KafkaSettings, TopicSettings
from feedwarden.settings.serving import ModelSettings, RedisSettings, TritonSettings
from feedwarden.settings.worker import WorkerSettings

FILE_VARIABLE = "FEEDWARDEN_CONFIG"
DEFAULT_FILE = Path("feedwarden.toml")


class Settings(
    BaseSettings,
    env_prefix="FEEDWARDEN_",
    env_nested_delimiter="_",
    env_nested_max_split=1,
    hide_input_in_errors=True,
):
    """Arguments stand in for the file, so variables override them too."""

    kafka: KafkaSettings = KafkaSettings()
    topics: TopicSettings = TopicSettings()
    worker: WorkerSettings = WorkerSettings()
    triton: TritonSettings = TritonSettings()
    redis: RedisSettings = RedisSettings()
    input: InputSettings = InputSettings()
    fetch: FetchSettings = FetchSettings()
    models: ModelSettings = ModelSettings()
    headlines: HeadlineSettings = HeadlineSettings()
    images: ImageSettings = ImageSettings()
    decisions: DecisionSettings = DecisionSettings()
    drift: DriftSettings = DriftSettings()

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings


def load_settings() -> Settings:
    """Read the file that `FEEDWARDEN_CONFIG` names, or else `feedwarden.toml` if there is one."""
    named = os.environ.get(FILE_VARIABLE)
    path = Path(named) if named else DEFAULT_FILE
    try:
        tables = tomllib.loads(path.read_text("utf-8-sig")) if named or path.exists() else {}
        return Settings(**tables)
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
        raise SetupError("invalid settings: " + "; ".join(faults)) from None
    except SettingsError as error:
        raise SetupError(f"invalid settings: {error}. Write lists and tables as JSON") from None
    except (OSError, ValueError) as error:
        raise SetupError(f"cannot read {path}: {error}") from None
