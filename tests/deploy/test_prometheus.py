import re
import shutil
from tempfile import TemporaryDirectory

import pytest
import yaml

from feedwarden.monitoring import metrics
from feedwarden.services.downloads import downloaded


def declared():
    """Each metric's name as it is scraped, a histogram's without its suffixes."""
    return {
        family.name + ("_total" if family.type == "counter" else "")
        for metric in vars(metrics).values()
        if not isinstance(metric, type) and hasattr(metric, "collect")
        for family in metric.collect()
    }


def mentioned(text):
    names = re.findall(r"\bfeedwarden_\w+", text)
    return {re.sub(r"_(bucket|sum|count)$", "", name) for name in names}


@pytest.fixture
def promtool(output_of):
    """From PATH, or else unpacked from apt's package without root. conda-forge does not have it."""

    def unpack(folder):
        with TemporaryDirectory(dir=folder) as lists:
            apt = ("apt-get", "-o", f"Dir::State::Lists={lists}", "-o", f"Dir::Cache={lists}")
            output_of(*apt, "update")
            # Up to Debian 12 it is part of the package `prometheus`.
            output_of(*apt, "download", "~n^promtool$|~n^prometheus$", cwd=folder)
        for package in folder.glob("*.deb"):
            output_of("dpkg-deb", "--extract", package, folder)
            package.unlink()

    if found := shutil.which("promtool"):
        return found
    if not shutil.which("apt-get"):
        pytest.skip("promtool is not on PATH")
    return downloaded("promtool", "apt", unpack) / "usr/bin/promtool"


@pytest.fixture
def alerts(deploy):
    groups = yaml.safe_load((deploy / "prometheus/rules.yml").read_text())["groups"]
    return {rule["alert"] for group in groups for rule in group["rules"]}


@pytest.fixture
def manual(deploy):
    return (deploy.parent / "docs/operations.md").read_text()


def test_promtool_accepts_the_configuration_and_passes_the_rule_tests(deploy, promtool, output_of):
    output_of(promtool, "check", "config", deploy / "prometheus/prometheus.yml")
    assert "SUCCESS" in output_of(promtool, "test", "rules", deploy / "prometheus/rules.test.yml")


def test_every_alert_is_tested_firing_and_has_an_entry_in_the_manual(deploy, alerts, manual):
    tests = yaml.safe_load((deploy / "prometheus/rules.test.yml").read_text())["tests"]
    cases = [case for test in tests for case in test["alert_rule_test"]]
    assert {case["alertname"] for case in cases if case.get("exp_alerts")} == alerts
    assert set(re.findall(r"^### (Feedwarden\w+)$", manual, re.MULTILINE)) == alerts


@pytest.mark.parametrize("file", ["prometheus/rules.yml", "grafana/panels.toml"])
def test_queries_use_only_declared_metrics(deploy, file):
    assert mentioned((deploy / file).read_text()) <= declared()


def test_the_manual_lists_exactly_the_declared_metrics(manual):
    assert set(re.findall(r"^\| `(feedwarden_\w+)`", manual, re.MULTILINE)) == declared()
