import pytest

from feedwarden.inputs.posts import read_posts
from feedwarden.settings.input import InputSettings


@pytest.fixture
def read(tmp_path):
    """Write a file, and give all that a reader makes of it."""

    def read(name, content, reader=read_posts, options=(), **settings):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(reader(path, InputSettings(**settings), *options))

    return read
