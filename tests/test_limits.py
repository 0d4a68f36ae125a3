"""A long run stays within bounds, can be interrupted, and too much is refused."""

import signal
import subprocess
import sys

import pytest

from sandbox import events
from sandbox.engine import meter
from tests.helpers import cli, engine_of, pool, scenario, workload, written


def busy_cluster():
    job = workload("tick", kind="Job", cpu="3", marks={"autopilot-sandbox/run-for": "20s"})
    cron = job | {
        "kind": "CronJob",
        "spec": {"schedule": "* * * * *", "jobTemplate": {"spec": job["spec"]}},
    }
    return scenario(pool(nodes=1, min=1)), cron


def test_what_a_long_run_remembers_is_bounded(monkeypatch):
    monkeypatch.setattr(events, "MOST_EVENTS", 300)
    monkeypatch.setattr(meter, "MOST_SAMPLES", 100)
    engine = engine_of(*busy_cluster(), until=12 * 3600)
    assert engine.log.next_id > 2000
    assert len(engine.log.events) <= 300
    assert len(engine.state.meter.samples) <= 100
    holders = (
        engine.state,
        engine.state.cluster,
        engine.state.cluster._names,
        engine.state.autoscaler,
        engine.state.meter,
        engine.log,
    )
    tables = {
        name: len(value)
        for holder in holders
        for name, value in vars(holder).items()
        if isinstance(value, dict)
    }
    assert {name: size for name, size in tables.items() if size > 300} == {}


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGINT to send")
def test_ctrl_c_ends_a_run_without_a_traceback(tmp_path):
    path = written(tmp_path, *busy_cluster())
    program = """
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
from sandbox.cli.main import program
sys.exit(program())
"""
    words = ["run", path, "--for", "100000h", "--set", "force-ds=true"]
    with subprocess.Popen(
        [sys.executable, "-c", program, *words],
        stderr=subprocess.PIPE,
        text=True,
    ) as run:
        try:
            assert "force-ds is not modelled" in run.stderr.readline()
            run.send_signal(signal.SIGINT)
            assert (run.wait(60), run.stderr.read()) == (130, "")
        finally:
            run.kill()


def test_ten_million_replicas_are_refused(tmp_path):
    done = cli("run", "-f", written(tmp_path, workload("web", 10_000_000)))
    assert done.status == 2
    assert "replicas: must be at most 300,000" in done.err
