import json
import re
from pathlib import Path

import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families

from tests.deploy.chart import CHART, EVERYTHING, render, run
from tests.service.http.servers import fill

CASES = Path(__file__).with_name("alert_cases.yml")
(RULES,) = (
    g["rules"] for g in yaml.safe_load((CHART / "monitoring/alerts.yml").read_text())["groups"]
)
DASHBOARD = json.loads((CHART / "monitoring/dashboard.json").read_text())
TARGETS = [target for panel in DASHBOARD["panels"] for target in panel["targets"]]

SCRAPE = {"job": "rgnn", "namespace": "shop"}
"""The labels that Prometheus adds."""


def promtool(*arguments):
    done = run("promtool", *arguments)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(scope="module")
def samples(api, redis, shop, trained):
    """A live /metrics, after one request of each kind that is counted."""
    fill(redis.url, shop[:20], trained)
    pair = {"user": "new", "item": shop[0].item}
    api.post("/predict", json=pair)
    api.post("/reviews", json=pair | {"rating": 4})
    api.post("/events", json=pair | {"type": "view"})
    redis.client.config_set("maxmemory", 1)
    assert api.post("/reviews", json=pair | {"rating": 3}).status_code == 507
    redis.client.config_set("maxmemory", 0)
    for path in ("/healthz", "/readyz", "/metrics"):
        api.get(path)

    monitor = render(EVERYTHING)["ServiceMonitor", "rgnn"]["spec"]["endpoints"][0]
    assert monitor["authorization"]["credentials"] == {"name": "rgnn", "key": "RGNN_READ_KEY"}
    text = api.get("/metrics", headers={"Authorization": "Bearer reads"}).raise_for_status().text
    return [sample for family in text_string_to_metric_families(text) for sample in family.samples]


def test_each_alert_fires_on_its_sign_and_not_otherwise():
    promtool("test", "rules", CASES)
    cases = yaml.safe_load(CASES.read_text())["tests"]
    expected = [s for case in cases for t in case["promql_expr_test"] for s in t["exp_samples"]]
    fired = set(re.findall(r'alertname="(\w+)"', " ".join(s["labels"] for s in expected)))
    documented = re.findall(
        r"`(Rgnn\w+)`", (CHART.parents[1] / "docs/reference/monitoring.md").read_text()
    )
    assert fired == {rule["alert"] for rule in RULES} == set(documented)


def test_a_releases_rules_watch_only_that_release_and_know_its_schedule(tmp_path):
    spec = render(f"{EVERYTHING},trainer.everyHours=168", "other")["PrometheusRule", "other"][
        "spec"
    ]
    (tmp_path / "rules.json").write_text(json.dumps(spec))
    promtool("check", "rules", tmp_path / "rules.json")
    rules = {rule["alert"]: rule for rule in spec["groups"][0]["rules"]}
    assert rules["RgnnModelOld"]["expr"].endswith("> 168 + 24")
    for rule in rules.values():
        selectors = re.findall(r"\b(?:rgnn_\w+|up)\b(.{0,30})", rule["expr"])
        assert {selector[:30] for selector in selectors} == {'{job="other", namespace="shop"'}
        assert rule["labels"]["namespace"] == "shop"


def test_every_metric_label_and_route_that_is_named_is_in_a_live_scrape(samples):
    labels = {"up": set(SCRAPE)}
    for sample in samples:
        labels.setdefault(sample.name, set(SCRAPE)).update(sample.labels)
    routes = {sample.labels.get("route") for sample in samples}

    queries = [rule["expr"] for rule in RULES]
    queries += [f"{target['expr']} {target.get('legendFormat', '')}" for target in TARGETS]
    queries += [v["query"] for v in DASHBOARD["templating"]["list"] if v["type"] == "query"]
    for query in queries:
        metrics = re.findall(r"\b(rgnn_\w+|up)\b(?:\{(.*?)\})?", query)
        assert metrics
        for name, matchers in metrics:
            assert set(re.findall(r"(\w+)[=!]", matchers)) <= labels[name], query
        # Groupings, legends and the label that a variable lists are of the first metric.
        named = re.findall(r"by \((.*?)\)|\{\{(\w+)\}\}|^label_values.*, (\w+)\)$", query)
        used = set(re.findall(r"\w+", str(named)))
        assert used <= labels[metrics[0][0]], query
        assert set(re.findall(r"/\w+", query)) <= routes, query


def test_every_panel_shows_something_of_a_live_scrape(samples, tmp_path):
    def series(sample):
        labels = ", ".join(f'{name}="{value}"' for name, value in (sample.labels | SCRAPE).items())
        return {"series": f"{sample.name}{{{labels}}}", "values": f"0 {sample.value}"}

    def shows_something(target):
        query = target["expr"].replace("$__rate_interval", "5m")
        query = re.sub(r"\$(\w+)", lambda variable: SCRAPE[variable[1]], query)
        found = [{"labels": "{}", "value": 1}]
        return {"expr": f"group(({query}) >= 0)", "eval_time": "1m", "exp_samples": found}

    case = {
        "interval": "1m",
        "input_series": list(map(series, samples)),
        "promql_expr_test": list(map(shows_something, TARGETS)),
    }
    (tmp_path / "panels.json").write_text(json.dumps({"tests": [case]}))
    promtool("test", "rules", tmp_path / "panels.json")
