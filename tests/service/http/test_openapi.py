import shutil

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from playwright.sync_api import expect, sync_playwright
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from rgnn_service.http.app import create_app
from rgnn_service.settings import ServiceSettings

SCHEMA = create_app(ServiceSettings.model_construct()).openapi()
SHAPES = SCHEMA["components"]["schemas"]
CHECKS = [not_a_server_error, response_schema_conformance, status_code_conformance]


@pytest.mark.parametrize("mode", GenerationMode)
def test_generated_requests_get_documented_answers_and_no_500(service, mode):
    statuses = set()

    quick = settings(
        max_examples=6,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )

    def check(case):
        response = case.call(base_url=service.url, headers=service.headers)
        statuses.add(response.status_code)
        case.validate_response(response, checks=CHECKS)

    for found in schemathesis.openapi.from_dict(SCHEMA).get_all_operations():
        operation = found.ok()
        if operation.body or operation.query or operation.path_parameters:
            quick(given(operation.as_strategy(mode))(check))()
    assert (200 if mode is GenerationMode.POSITIVE else 422) in statuses


def test_every_example_body_is_accepted(api):
    sent = 0
    for path, methods in SCHEMA["paths"].items():
        if body := methods.get("post", {}).get("requestBody"):
            name = body["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
            assert api.post(path, json=SHAPES[name]["examples"][0]).status_code == 200, path
            sent += 1
    assert sent == 11


def test_every_json_answer_has_a_documented_shape():
    for path, methods in SCHEMA["paths"].items():
        for operation in methods.values() if path != "/metrics" else ():
            shape = operation["responses"]["200"]["content"]["application/json"]["schema"]
            assert SHAPES[shape["$ref"].rpartition("/")[2]]["properties"], path


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")
def test_the_docs_page_makes_a_request_under_our_policy(service):
    complaints = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.on("console", lambda line: line.type == "error" and complaints.append(line.text))
        page.goto(f"{service.url}/docs")
        page.get_by_role("button", name="Authorize").click()
        page.get_by_role("textbox").fill("read-secret")
        page.get_by_role("button", name="Apply credentials").click()
        page.get_by_role("button", name="Close").last.click()
        page.get_by_text("/predict", exact=True).click()
        page.get_by_role("button", name="Execute").click()
        expect(page.locator(".live-responses-table")).to_contain_text("user_reviews", timeout=30e3)
    assert not complaints
