import pytest

from feedwarden.errors import SetupError
from feedwarden.settings import load_settings


@pytest.fixture(autouse=True)
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "feedwarden.toml"


def test_a_variable_overrides_one_key_of_the_file(file, monkeypatch):
    file.write_text('[triton]\r\nurl = "gpu:8001"\r\ntimeout = 5\r\n', encoding="utf-8-sig")
    monkeypatch.setenv("FEEDWARDEN_TRITON_TIMEOUT", "9")
    triton = load_settings().triton
    assert (triton.url, triton.timeout) == ("gpu:8001", 9)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[redis]\npasword = "hunter2"', "redis.pasword"),
        ('[reddis]\npassword = "hunter2"', "reddis"),
        ('[redis]\nttl = "hunter2"', "redis.ttl"),
        ("[redis]\npassword = hunter2", "line 2"),
    ],
)
def test_a_mistake_is_named_without_its_value(file, content, message):
    file.write_text(content)
    with pytest.raises(SetupError, match=message) as refusal:
        load_settings()
    assert "hunter2" not in str(refusal.value)


def test_a_named_file_must_exist(monkeypatch):
    monkeypatch.setenv("FEEDWARDEN_CONFIG", "absent.toml")
    with pytest.raises(SetupError, match=r"absent\.toml"):
        load_settings()
