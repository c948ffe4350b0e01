"""A ceiling holds beside each run's own limits."""

import pytest

from protorun import Budget

FIVE_CALLS = "seats: {a: {replicas: 5}}\nrounds: [{id: r, ask: a, prompt: Go.}]\n"


@pytest.fixture(autouse=True)
def three_calls_a_run(tmp_path, monkeypatch):
    (path := tmp_path / "config.yaml").write_text("budget: {max_calls: 3}")
    monkeypatch.setenv("PROTORUN_CONFIG", str(path))


def test_it_neither_replaces_nor_lifts_a_runs_limit(stage):
    record = stage.run(FIVE_CALLS, budget=Budget(max_calls=100, ceiling=True))
    assert (record.error_code, len(stage.requests)) == ("max_calls", 3)
    for ceiling in (Budget(max_calls=100, ceiling=True), Budget(max_tokens=9999, ceiling=True)):
        assert stage.advance(record.run, budget=ceiling).error_code == "max_calls"
    assert len(stage.requests) == 3
    assert stage.advance(record.run).status == "completed"


def test_a_run_that_it_stopped_forgets_it_and_keeps_its_own_limit(stage):
    ceiling = Budget(max_calls=4, ceiling=True)
    first, second = (stage.run(FIVE_CALLS, budget=ceiling) for _ in range(2))
    assert (first.error_code, second.error_code) == ("max_calls", "ceiling")
    assert ceiling.spent.calls == len(stage.requests) == 4
    resumed = stage.advance(second.run)
    assert (resumed.error_code, resumed.usage.calls) == ("max_calls", 3)


def test_it_counts_only_what_is_spent_under_it(stage):
    record = stage.run(FIVE_CALLS, budget=Budget(max_calls=2, ceiling=True))
    later = Budget(max_calls=2, ceiling=True)
    assert stage.advance(record.run, budget=later).usage.calls == 3
    assert later.spent.calls == 1
