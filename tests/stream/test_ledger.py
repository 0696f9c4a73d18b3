from hypothesis import given, settings
from hypothesis import strategies as st

from feedwarden.stream.ledger import Ledger

reads = st.dictionaries(st.sampled_from("abc"), st.integers(1, 50), min_size=1)
steps = st.lists(st.one_of(reads, st.integers(0, 100), st.just("commit")), max_size=80)


@given(steps)
@settings(derandomize=True, max_examples=300, deadline=None)
def test_it_commits_exactly_up_to_the_first_unfinished_batch(steps):
    ledger, positions, batches = Ledger(), dict.fromkeys("abc", 0), []
    for step in [*steps, "commit"]:
        if isinstance(step, dict):
            ends = {partition: positions[partition] + jump for partition, jump in step.items()}
            positions |= ends
            batches.append((ends, ledger.add(ends)))
        elif step == "commit":
            expected, blocked = {}, set()
            for ends, receipt in batches:
                blocked |= set() if receipt.done else set(ends)
                expected |= {each: end for each, end in ends.items() if each not in blocked}
            assert ledger.finished() == expected
            assert ledger.settled() == (not blocked)
        elif batches:
            batches[step % len(batches)][1].done = True


def test_finished_batches_do_not_pile_up_behind_a_stuck_one():
    ledger = Ledger()
    stuck = ledger.add({"a": 1})
    for position in range(2, 1000):
        ledger.add({"a": position}).done = True
    assert ledger.finished() == {}
    assert len(ledger._open["a"]) == 2
    stuck.done = True
    assert ledger.finished() == {"a": 999}
