import numpy as np

from feedwarden.models.comment.cascade import blend, is_sure
from feedwarden_training.comments.blending import BASE_RATE
from feedwarden_training.comments.observations import Observations
from feedwarden_training.comments.routing import fit_routes

ROWS = 4000


def observed(**signal):
    """Half the labels are offensive. Each tier sees the label through noise, and overstates it."""
    rng = np.random.default_rng(0)
    language, label = np.repeat(list(signal), ROWS), np.arange(ROWS * len(signal)) % 2
    raw = rng.normal(size=(len(label), 1, 5)) + 0.3 * rng.normal(size=(len(label), 3, 5))
    raw[:, :, 3] += (np.repeat(list(signal.values()), ROWS) * (2 * label - 1))[:, None]
    raw[:, :, 4] -= 3
    task = np.full(len(label), "offensive")
    return Observations(language, task, label, language, 4 * raw.astype(np.float32))


def test_each_language_goes_to_the_encoder_that_is_best_on_it():
    encoders = {"general": observed(hi=0.5, sl=1.0), "special": observed(hi=1.0, sl=0.5)}
    routes = fit_routes(encoders, ["hi", "sl"])
    chosen = {name: route.encoder for name, route in routes.items()}
    assert chosen == {"hi": "special", "sl": "general", "other": "general"}


def test_scores_are_calibrated_for_the_base_rate_and_exits_pass_little_abuse():
    seen = observed(en=1.0)
    route = fit_routes({"general": seen}, ["en"])["en"]
    final, first = (blend(route.tiers[at], seen.raw) for at in (-1, 0))
    weights = np.where(seen.label, BASE_RATE, 1 - BASE_RATE)
    assert abs(np.average(1 / (1 + np.exp(-final[:, 3])), weights=weights) - BASE_RATE) < 0.01
    stopped = is_sure(route, 0, first)
    assert stopped.mean() > 0.1
    assert (stopped & (first[:, 3] < 0))[final[:, 3] > 0].mean() < 0.01
