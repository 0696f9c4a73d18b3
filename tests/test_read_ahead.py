from threading import Event

import pytest

from feedwarden.read_ahead import read_ahead


def test_batches_keep_order_and_both_bounds():
    items = [1] * 25 + [40] * 5
    batches = list(read_ahead(items, int, most=10, most_size=50))
    assert [item for batch in batches for item in batch] == items
    assert all(len(batch) <= 10 and sum(batch[:-1]) < 50 for batch in batches)


def test_an_item_does_not_wait_for_the_next_and_an_error_comes_after_it():
    taken = Event()

    def source():
        yield 1
        taken.wait()
        yield 2
        raise OSError("unplugged")

    batches = read_ahead(source(), int, most=10, most_size=50)
    assert next(batches) == [1]
    taken.set()
    assert next(batches) == [2]
    with pytest.raises(OSError, match="unplugged"):
        next(batches)
