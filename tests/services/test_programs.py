from concurrent.futures import ThreadPoolExecutor

import pytest

from feedwarden.services.downloads import downloaded
from feedwarden.services.programs import program


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FEEDWARDEN_CACHE", str(tmp_path))


def test_a_program_on_the_path_is_used_with_no_download(tmp_path):
    assert program("sh", "bash").name == "sh"
    assert not (tmp_path / "programs").exists()


def test_concurrent_users_share_one_download():
    fills = []
    with ThreadPoolExecutor(4) as pool:
        folders = set(pool.map(lambda _: downloaded("tool", "a test", fills.append), range(4)))
    assert fills == list(folders)


def test_an_interrupted_download_is_begun_again():
    def interrupted(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        downloaded("tool", "a test", interrupted)
    folder = downloaded("tool", "a test", lambda folder: (folder / "whole").touch())
    assert [path.name for path in folder.glob("[!.]*")] == ["whole"]
