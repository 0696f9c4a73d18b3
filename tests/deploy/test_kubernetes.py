import kubernetes_validate
import pytest
import yaml

from feedwarden.services.programs import program
from feedwarden.settings import Settings

CUSTOM_KINDS = {"ScaledObject", "PodMonitor"}


@pytest.fixture(scope="module")
def objects(deploy, output_of):
    built = output_of(program("kustomize", "kustomize"), "build", deploy / "kubernetes")
    return {(each["kind"], each["metadata"]["name"]): each for each in yaml.safe_load_all(built)}


def test_every_built_in_object_fits_its_schema(objects):
    checked = [each for (kind, _), each in objects.items() if kind not in CUSTOM_KINDS]
    assert len(checked) == len(objects) - 2
    for each in checked:
        kubernetes_validate.validate(each, "1.34", strict=True)


def test_every_container_has_probes_and_limits(objects):
    pods = [each["spec"]["template"] for (kind, _), each in objects.items() if kind == "Deployment"]
    assert len(pods) == 3
    for pod in pods:
        (container,) = pod["spec"]["containers"]
        assert {"livenessProbe", "readinessProbe"} <= container.keys()
        assert {"cpu", "memory"} <= container["resources"]["limits"].keys()


def test_workers_reach_every_triton_and_fit_their_settings(objects, monkeypatch):
    worker = objects["Deployment", "worker"]["spec"]["template"]["spec"]
    source = worker["containers"][0]["envFrom"][0]["configMapRef"]["name"]
    for name, value in objects["ConfigMap", source]["data"].items():
        monkeypatch.setenv(name, value)
    settings = Settings()
    host, port = settings.triton.url.split(":")
    service = objects["Service", host]["spec"]
    assert (service["clusterIP"], service["ports"][0]["port"]) == ("None", int(port))
    triton = objects["Deployment", "triton"]["spec"]["template"]
    assert service["selector"] == triton["metadata"]["labels"]
    assert worker["terminationGracePeriodSeconds"] > settings.worker.drain_seconds + 5
    assert (
        objects["ScaledObject", "worker"]["spec"]["maxReplicaCount"] <= settings.topics.partitions
    )


def test_the_prometheus_operator_is_given_the_tested_rules(deploy, output_of):
    rule = yaml.safe_load(output_of(deploy / "kubernetes/rules.sh"))
    assert rule["kind"] == "PrometheusRule"
    assert rule["spec"] == yaml.safe_load((deploy / "prometheus/rules.yml").read_text())
