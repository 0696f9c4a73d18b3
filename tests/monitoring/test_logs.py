import json
import logging
import sys

from feedwarden.monitoring.logs import JsonFormatter


def formatted(message, error=None, **extra):
    record = logging.getLogger("any").makeRecord("any", 40, "", 0, message, (), error, extra=extra)
    return JsonFormatter().format(record)


def test_a_record_is_one_json_line_with_its_fields():
    line = formatted("waiting", detail='two\n"lines"')
    assert "\n" not in line
    assert json.loads(line).items() >= {"level": "error", "detail": 'two\n"lines"'}.items()


def test_an_exception_is_logged_without_its_message():
    try:
        raise ExceptionGroup("batch", [KeyError("what a user wrote")])
    except ExceptionGroup:
        line = formatted("failed\nfuture: <Task result='what a user wrote'>", sys.exc_info())
    assert json.loads(line)["error"] == "KeyError"
    assert "user wrote" not in line
