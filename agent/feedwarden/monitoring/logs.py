"""Logs as JSON Lines on standard error. They never hold a post's text or a secret."""

import json
import logging
import traceback
from datetime import UTC, datetime

_STANDARD = {*vars(logging.makeLogRecord({})), "message", "asctime"}
_LIBRARIES = ("aiokafka", "aiohttp", "faust", "mode")


class JsonFormatter(logging.Formatter):
    """`extra` becomes fields. An exception gives its type and place: its message may quote data."""

    def format(self, record: logging.LogRecord) -> str:
        fields: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            # Further lines, as asyncio writes them, show the arguments and results of tasks.
            "message": record.getMessage().partition("\n")[0],
        }
        fields |= {name: value for name, value in vars(record).items() if name not in _STANDARD}
        if record.exc_info and (error := record.exc_info[1]):
            while isinstance(error, BaseExceptionGroup):
                error = error.exceptions[0]
            frames = traceback.extract_tb(error.__traceback__)
            fields["error"] = type(error).__name__
            fields["traceback"] = [f"{f.filename}:{f.lineno} in {f.name}" for f in frames]
        return json.dumps(fields, default=str)


def configure_logs(level: str = "info") -> None:
    """The Kafka client reports every retry, and at its lower levels whole requests."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("feedwarden").setLevel(level.upper())
    for library in _LIBRARIES:
        logging.getLogger(library).setLevel("WARNING" if level == "debug" else "CRITICAL")
