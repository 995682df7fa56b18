from datetime import date

import pytest

from rgnn_service.client import Client


def test_a_key_that_only_reads_gets_insights(service):
    with Client(service.url, key="read-secret") as client:
        found = client.insights(item="kettle-02", since=date(2024, 12, 1), k=1)
        assert client.insights(until=date(2023, 1, 31))["latest"] == "2023-01-31"
    assert (found["since"], found["rising"][0]["topic"]) == ("2024-12-01", "seal leaks")
    assert [period["period"] for period in found["aspects"][0]["periods"]] == ["2024-12"]


@pytest.mark.parametrize(
    "query", ["since=May", "since=2024-02-01&until=2024-01-01", "k=101", "category="]
)
def test_a_bad_question_names_its_field(api, query):
    answer = api.get(f"/insights?{query}")
    assert (answer.status_code, answer.json()["error"]["field"]) == (422, query.partition("=")[0])


def test_only_a_key_that_writes_sees_a_topic_that_is_unfit_for_shoppers(service):
    with (
        Client(service.url, key="write-secret") as own,
        Client(service.url, key="read-secret") as shop,
    ):
        own.block_word("seal")
        try:
            rises = [client.insights(item="kettle-02")["rising"][0] for client in (own, shop)]
        finally:
            own.unblock_word("seal")
    assert [rise["topic"] for rise in rises] == ["seal leaks", "[withheld]"]
