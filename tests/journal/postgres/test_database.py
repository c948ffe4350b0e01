"""What only a store across a network meets: outages, stale writers and addresses."""

import asyncio
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from journal.postgres.cluster import PASSWORD, free_port, sql
from journal.postgres.waiting import until
from protorun import Runner
from protorun.errors import RunBusyError, StoreError, UsageError
from protorun.journal.record import RunSummary
from protorun.journal.stores import open_store

pytestmark = pytest.mark.slow

SUMMARY = RunSummary("one", "trial", "running", "2030-01-01T00:00:00+00:00")


def store_with_a_run(address):
    store = open_store(address)
    store.create(SUMMARY, [b"first"])
    return store


def test_a_frozen_writer_loses_its_run_and_the_database_rejects_it(address, monkeypatch):
    other = store_with_a_run(address)
    monkeypatch.setattr("protorun.journal.stores.postgres.database.SILENCE_SECONDS", 0.3)
    monkeypatch.setattr("protorun.journal.stores.postgres.store.HEARTBEAT_SECONDS", 600)
    stale = open_store(address).open("one")
    until(lambda: not other.is_active("one"), seconds=10)
    writer = other.open("one")
    # The journal is as the stale writer left it, so only its token gives it away.
    for attempt in (lambda: stale.append(b"stale"), lambda: stale.summarize(SUMMARY)):
        with pytest.raises(RunBusyError, match="taken over"):
            attempt()
    stale.close()
    assert other.is_active("one")
    writer.append(b"fresh")
    writer.close()
    assert other.read("one") == [b"first", b"fresh"]


def test_a_writer_that_waits_for_a_slow_model_keeps_its_run(address, monkeypatch):
    other = store_with_a_run(address)
    monkeypatch.setattr("protorun.journal.stores.postgres.database.SILENCE_SECONDS", 1)
    monkeypatch.setattr("protorun.journal.stores.postgres.store.HEARTBEAT_SECONDS", 0.05)
    writer = open_store(address).open("one")
    time.sleep(1.5)
    assert other.is_active("one")
    writer.close()


def test_every_write_is_safe_to_send_twice(address, monkeypatch):
    from protorun.journal.stores.postgres import database

    store, send = open_store(address), database._rows

    def first_answer_is_lost(*arguments):
        send(*arguments)
        return send(*arguments)

    monkeypatch.setattr(database, "_rows", first_answer_is_lost)
    store.create(SUMMARY, [b"first"])
    writer = store.open("one")
    writer.append(b"same")
    writer.append(b"same")
    writer.close()
    store.post("one", b"note")
    assert (store.read("one"), store.posted("one")) == ([b"first", b"same", b"same"], [b"note"])


def test_a_reply_in_hand_outlasts_a_restart(cluster, address, stage, caplog):
    restart = threading.Timer(0.5, cluster.start)

    def respond(request):
        cluster.crash()
        restart.start()
        return "paid for once"

    stage.respond = respond
    protocol = stage.write("seats: {a: {}}\nrounds: [{id: speak, ask: [a], prompt: Go.}]")
    debate = Runner(plugins=stage.plugins, store=address).start(protocol, runtime="actor")
    asyncio.run(debate.advance())
    restart.join()
    record = Runner(store=address).load(debate.id).record
    assert (record.status, record.turns[0].output) == ("completed", "paid for once")
    assert len(stage.requests) == 1
    assert "Waiting for it" in caplog.text and PASSWORD not in caplog.text


def test_a_run_that_is_let_go_during_an_outage_is_free_afterwards(cluster, address):
    store = store_with_a_run(address)
    store.database.patience = 0
    writer = store.open("one")
    cluster.crash()
    with pytest.raises(StoreError, match="Cannot reach"):
        writer.append(b"second")
    writer.close()
    cluster.start()
    until(lambda: not store.is_active("one"), seconds=10)


def test_first_users_may_come_at_once(address):
    with ThreadPoolExecutor(6) as pool:
        assert not any(pool.map(lambda _: open_store(address).exists("one"), range(6)))
    assert sql(address, "SELECT * FROM protorun.version") == [(1,)]
    assert sql(address, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'") == []


def test_tables_from_a_later_release_are_refused(address):
    store_with_a_run(address)
    sql(address, "UPDATE protorun.version SET number = 2")
    with pytest.raises(StoreError, match="a later protorun"):
        open_store(address).exists("one")


def test_a_user_needs_only_the_schema(address):
    sql(address, f"CREATE USER modest PASSWORD '{PASSWORD}'")
    modest = address.replace("tester", "modest")
    with pytest.raises(StoreError, match="must own the schema"):
        open_store(modest).exists("one")
    sql(address, "CREATE SCHEMA protorun AUTHORIZATION modest")
    assert store_with_a_run(modest).read("one") == [b"first"]


@pytest.mark.parametrize(
    ("template", "told"),
    [
        ("postgresql://tester:wrong-Secret@{server}/postgres", "authentication failed"),
        ("postgres://tester@{server}/postgres?password=wrong-Secret", "authentication failed"),
        (f"postgresql://tester:{PASSWORD}@{{server}}/absent", '"absent" does not exist'),
        ("postgresql://tester:Secret@{closed}/postgres", "Connection refused"),
        ("postgresql://tester:my@Secret@{server}/postgres", "not a valid"),
        ("postgresql://tester:12/Secret@{server}/postgres", "not a valid"),
        ("postgresql://tester:Secret%zz@{server}/postgres", "not a valid"),
        ("postgresql://127.0.0.1:Secret", "not a valid"),
        ("postgresql:/tester:Secret@{server}/postgres", "an address in this form"),
        ("host=127.0.0.1 password=Secret", "an address in this form"),
        ("postgresql+psycopg://tester:Secret@{server}/postgres", "no store for postgresql+"),
    ],
)
def test_a_bad_address_is_explained_without_its_password(cluster, template, told):
    import traceback

    cluster.start()
    name = template.format(server=f"127.0.0.1:{cluster.port}", closed=f"127.0.0.1:{free_port()}")
    with pytest.raises((StoreError, UsageError)) as caught:
        open_store(name).exists("one")
    assert told in caught.value.message and caught.value.hint
    assert "Secret" not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize("rest", ["tester:Secret@127.0.0.1/runs", "127.0.0.1/runs?password=Secret"])
def test_a_fault_in_the_configuration_is_quoted_without_the_password(tmp_path, rest):
    (tmp_path / "config.yaml").write_text(f"stor: postgresql://{rest}\n")
    with pytest.raises(UsageError, match=r"[:=]\*{6}") as caught:
        Runner(config=tmp_path / "config.yaml")
    assert "Secret" not in str(caught.value)


def test_without_the_extra_the_error_says_what_to_install():
    script = "import sys; sys.modules['psycopg'] = None; from protorun.cli.main import main; main()"
    store = f"postgresql://tester:Secret@127.0.0.1:{free_port()}/runs"
    command = [sys.executable, "-c", script, "--store", store, "worker"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2
    assert 'pip install ".[postgres]"' in done.stderr and "Secret" not in done.stderr
