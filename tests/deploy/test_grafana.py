import base64
import io
import json
import math
import runpy
from contextlib import suppress
from itertools import count

import pytest
from PIL import Image, ImageDraw

from feedwarden.events.post import Post
from feedwarden_training.drift.deployment import Deployment
from tests.fixtures.waiting import eventually

CALM = ["Thanks, this recipe worked really well for us", "The train was on time again this morning"]
ABUSE = "shut up you fucking stupid idiot, you worthless piece of shit"
HEADLINE = "Government raises the minimum wage after talks with unions"
POLICY = """version = 1
name = "eager"
[[rules]]
name = "rude"
action = "alert"
kinds = ["comment"]
task = "offensive"
min_score = 0.5
"""
VARIABLES = {"$job": "feedwarden", "$__rate_interval": "5m", "$__range": "1h"}
_ids = count()


def comments(texts):
    return [Post(str(next(_ids)), "comment", text) for text in texts]


def other_kinds():
    picture, file = Image.new("RGB", (160, 64), "white"), io.BytesIO()
    ImageDraw.Draw(picture).text((8, 16), "good day", "black", font_size=28)
    picture.save(file, "PNG")
    image = "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()
    return [
        Post(str(next(_ids)), "image", image=image),
        Post(str(next(_ids)), "headline", HEADLINE, lang="en"),
        b"not JSON",
    ]


def queries(deploy):
    for path in deploy.glob("grafana/dashboards/*.json"):
        for panel in json.loads(path.read_text())["panels"]:
            for target in panel.get("targets", []):
                query = target["expr"]
                for name, value in VARIABLES.items():
                    query = query.replace(name, value)
                yield query


@pytest.mark.filterwarnings("ignore:Prefer using dashboardv2")
def test_the_dashboards_are_what_grafanas_sdk_builds_from_their_source(deploy):
    built = runpy.run_path(str(deploy / "grafana/build.py"))["dashboards"]()
    assert built == {path: path.read_text() for path in deploy.glob("grafana/dashboards/*")}


def test_a_raid_fires_an_alert_and_every_panel_has_data(
    deploy, kafka, redis_server, triton, tmp_path
):
    (tmp_path / "policy.toml").write_text(POLICY)
    env = {
        "FEEDWARDEN_DECISIONS_POLICY": str(tmp_path / "policy.toml"),
        "FEEDWARDEN_DRIFT_WINDOW": "100",
        "FEEDWARDEN_DRIFT_REFERENCE": "100",
        "FEEDWARDEN_DRIFT_INTERVAL": "0.2",
        "FEEDWARDEN_TOPICS_PARTITIONS": "1",
        "FEEDWARDEN_WORKER_ALERT_INTERVAL": "0.5",
    }
    with Deployment(kafka, redis_server, [triton], 1, env) as deployment:
        prometheus = deployment.prometheus

        def feed(texts, until):
            def step():
                deployment.send([*comments(texts), *other_kinds()])
                return until()

            eventually(step, pause=0.5)

        eventually(lambda: prometheus.query("feedwarden_lag_posts"))
        feed(CALM * 30, lambda: prometheus.query('feedwarden_drift_ready{kind="comment"} == 1'))
        assert deployment.firing() == []

        raid = {
            "alertname": "FeedwardenRateUp",
            "signal": "label:offensive",
            "severity": "page",
        }.items()
        feed([ABUSE] * 50, lambda: any(raid <= each.items() for each in deployment.firing()))

        def empty():
            return [
                query
                for query in queries(deploy)
                if all(math.isnan(value) for _, value in prometheus.query(query))
                and "nv_gpu" not in query
            ]

        with suppress(AssertionError):
            feed([ABUSE], lambda: not empty())
        assert empty() == []
