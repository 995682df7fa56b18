import shlex
import tomllib

import pytest
import yaml

from rgnn_service.settings import ServiceSettings
from tests.deploy.chart import CHART, EVERYTHING, IMAGES, container, pods, render, run, variables
from tests.docs.test_commands import parse

SECRET = {"RGNN_STORE": "the store", "RGNN_API_KEY": "the key"}


def selected(selector, objects):
    """The components whose pods a label selector matches."""
    wanted = [(key, [value]) for key, value in selector["matchLabels"].items()]
    wanted += [(rule["key"], rule["values"]) for rule in selector.get("matchExpressions", [])]
    return {
        name
        for name, pod in pods(objects).items()
        if all(pod["metadata"]["labels"].get(key) in values for key, values in wanted)
    }


def test_helm_finds_no_fault_and_the_version_is_the_projects():
    linted = run("helm", "lint", "--strict", CHART, "--set", f"{IMAGES},{EVERYTHING}")
    assert linted.returncode == 0, linted.stdout
    chart = yaml.safe_load((CHART / "Chart.yaml").read_text())
    project = tomllib.loads((CHART.parents[1] / "pyproject.toml").read_text())["project"]
    assert chart["version"] == chart["appVersion"] == project["version"]


def test_the_defaults_need_no_add_on_and_open_no_dask():
    kinds = sorted(kind for kind, _ in render())
    others = ["HorizontalPodAutoscaler", "PodDisruptionBudget", "Service"]
    assert kinds == ["Deployment", "Deployment", *others]
    assert container(pods(render())["trainer"])["args"] == ["train", "--every=24h"]
    # A number here would undo the autoscaler's work at each upgrade.
    assert "replicas" not in render()["Deployment", "rgnn"]["spec"]


def test_a_fixed_number_of_replicas_and_no_trainer():
    objects = render("api.minReplicas=3,api.maxReplicas=3,trainer.enabled=false,dask.workers=2")
    assert {kind for kind, _ in objects} == {"Deployment", "PodDisruptionBudget", "Service"}
    assert list(pods(objects)) == ["api"]
    assert objects["Deployment", "rgnn"]["spec"]["replicas"] == 3


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ("image.serving=", "set image.serving"),
        ("api.replicas=3", "replicas"),
        ("settings.RGNN_API_KEY=x", "put RGNN_API_KEY in the Secret rgnn"),
    ],
)
def test_a_mistake_in_the_values_is_named(values, message):
    refused = run("helm", "template", "rgnn", CHART, "--set", IMAGES, "--set", values)
    assert refused.returncode and message in refused.stderr


def test_each_pod_is_confined_and_knows_only_the_secrets_that_it_needs():
    known = {}
    for name, pod in pods(render(EVERYTHING)).items():
        spec, own = pod["spec"], container(pod)
        assert not (spec["enableServiceLinks"] or spec["automountServiceAccountToken"])
        assert spec["securityContext"]["runAsUser"] == 10001
        assert own["securityContext"]["readOnlyRootFilesystem"]
        assert {"/tmp", "/app/artifacts"} <= {mount["mountPath"] for mount in own["volumeMounts"]}
        known[name] = variables(pod, SECRET).keys() & SECRET.keys()
    store = {"RGNN_STORE"}
    assert known == {"api": set(SECRET), "trainer": store, "worker": store, "scheduler": set()}


def test_a_volume_replaces_only_the_default_one_of_its_name():
    given = "trainer.pod.volumes[0]"
    pod = pods(render(f"{given}.name=tmp,{given}.persistentVolumeClaim.claimName=room"))["trainer"]
    volumes = {volume.pop("name"): volume for volume in pod["spec"]["volumes"]}
    assert volumes.keys() == {mount["name"] for mount in container(pod)["volumeMounts"]}
    assert volumes["tmp"] == {"persistentVolumeClaim": {"claimName": "room"}}


def test_only_this_releases_trainer_and_workers_reach_dask():
    objects, neighbour = render(EVERYTHING), render(EVERYTHING, "other")
    policy = objects["NetworkPolicy", "rgnn-dask"]["spec"]
    assert selected(policy["podSelector"], objects) == {"scheduler", "worker"}
    (rule,) = policy["ingress"]
    assert {kind for peer in rule["from"] for kind in peer} == {"podSelector"}
    for release, expected in [(objects, {"trainer", "scheduler", "worker"}), (neighbour, set())]:
        assert set().union(*(selected(p["podSelector"], release) for p in rule["from"])) == expected


def test_each_service_and_the_budget_select_their_own_pods():
    objects = render(EVERYTHING)
    for name, component in [("rgnn", "api"), ("rgnn-scheduler", "scheduler")]:
        service = objects["Service", name]["spec"]
        assert selected({"matchLabels": service["selector"]}, objects) == {component}
        [port], [own] = service["ports"], container(pods(objects)[component])["ports"]
        assert (port["targetPort"], port["port"]) == (own["name"], own["containerPort"])
    assert selected(objects["PodDisruptionBudget", "rgnn"]["spec"]["selector"], objects) == {"api"}


def test_the_trainer_and_the_workers_are_sent_to_the_scheduler():
    found = pods(render(EVERYTHING))
    trainer, address = container(found["trainer"])["args"], "tcp://rgnn-scheduler:8786"
    assert f"--cluster={address}" in trainer and address in container(found["worker"])["args"]
    assert parse(shlex.join(["rgnn", *trainer])) == 1


def test_settings_arrive_as_typed_and_a_pod_has_the_time_to_drain():
    tuned = "settings.RGNN_DRAIN_SECONDS=100,settings.RGNN_SEED=12345678,settings.RGNN_PREFIX=no"
    pod = pods(render(f"{tuned},pod.priorityClassName=all,api.pod.priorityClassName=own"))["api"]
    expected = {"RGNN_DRAIN_SECONDS": "100", "RGNN_SEED": "12345678", "RGNN_PREFIX": "no"}
    assert variables(pod, SECRET) == SECRET | expected
    assert pod["spec"]["priorityClassName"] == "own"
    default = ServiceSettings.model_fields["drain_seconds"].default
    for own, drain in [(pod, 100), (pods(render())["api"], default)]:
        _, pause = container(own)["lifecycle"]["preStop"]["exec"]["command"]
        assert own["spec"]["terminationGracePeriodSeconds"] > int(pause) + drain


def test_a_new_shop_passes_the_probes_and_a_lost_store_fails_only_readiness(api, redis):
    own = container(pods(render())["api"])
    probes = [
        own[f"{kind}Probe"]["httpGet"]["path"] for kind in ("startup", "liveness", "readiness")
    ]

    def statuses():
        return [api.get(path, headers={"Authorization": ""}).status_code for path in probes]

    redis.client.flushall()
    assert statuses() == [200, 200, 200]
    assert api.get("/readyz").status_code == 503
    redis.client.config_set("maxmemory-policy", "allkeys-lru", "maxmemory", "1gb")
    assert statuses() == [200, 200, 503]
    redis.client.config_set("maxmemory-policy", "noeviction")
    assert statuses() == [200, 200, 200]
