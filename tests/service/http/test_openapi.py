import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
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
    assert sent == 12


def test_every_json_answer_has_a_documented_shape():
    for path, methods in SCHEMA["paths"].items():
        for operation in methods.values() if path != "/metrics" else ():
            shape = operation["responses"]["200"]["content"]["application/json"]["schema"]
            assert SHAPES[shape["$ref"].rpartition("/")[2]]["properties"], path
