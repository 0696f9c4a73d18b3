import numpy as np
import pytest
from sklearn.metrics import f1_score, jaccard_score

from feedwarden_training.headlines.scoring import accuracy, gain, macro_f1, macro_jaccard, rouge_l


@pytest.mark.parametrize("classes", [[0, 1, 2], [0, 2]])
def test_macro_measures_match_scikit_learn_also_when_a_class_is_absent(classes):
    truth, guess = np.random.default_rng(0).choice(classes, (2, 200))
    assert macro_f1(truth, guess) == pytest.approx(f1_score(truth, guess, average="macro"))
    wanted = jaccard_score(truth, guess, average="macro")
    assert macro_jaccard(truth, guess) == pytest.approx(wanted)


def test_the_bootstrap_is_paired():
    truth, half_right = np.zeros(100, int), np.arange(100) % 2
    assert gain(accuracy, truth, half_right, half_right) == "+0.000 (+0.000 to +0.000)"
    assert gain(accuracy, truth, half_right, truth) == "+0.500 (+0.400 to +0.600)"


def test_rouge_counts_words_in_order():
    assert rouge_l("To win the vote.", "to win a big vote") == pytest.approx(2 * 3 / 9)
    assert (rouge_l("a b", "b a"), rouge_l("", "")) == (0.5, 0)
