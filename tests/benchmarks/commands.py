"""The rows that time a command as a whole process."""

import sys
import tempfile
from pathlib import Path

import yaml

from tests.benchmarks import dumps
from tests.benchmarks.measure import PRODUCT, Figure, Row, median_of, whole_process


def shortened(item: dict) -> dict:
    """As a tool that trims a dump leaves it, so that parsing is a small part of the work."""
    if item["kind"] != "Pod":
        return item
    kept = ("name", "image", "resources")
    containers = [{key: each[key] for key in kept} for each in item["spec"]["containers"]]
    spec = item["spec"] | {"containers": containers}
    return item | {"spec": spec, "status": {"phase": item["status"]["phase"]}}


def why(share: float, suffix: str, slack: float = 0, short: bool = False) -> Figure:
    with tempfile.TemporaryDirectory() as folder:
        items = dumps.production(share, slack)
        if short:
            items = map(shortened, items)
        path = dumps.write_list(Path(folder, f"cluster{suffix}"), items)
        report = Path(folder, "out")
        figure = whole_process(*PRODUCT, "why", "-f", path, output=report)
        note = (
            f"{path.stat().st_size / 1e6:.0f} MB, {report.read_text().count(' Tried')} fixes tried"
        )
        if suffix != ".json":
            return figure._replace(note=note)
        plain = whole_process(
            sys.executable, "-c", "import json, sys; json.load(open(sys.argv[1]))", path
        )
    return figure._replace(
        note=f"{note}; json.load takes {plain.cpu_s:.2f} s", target_s=5 * plain.cpu_s
    )


def admit(services: int, with_service_objects: bool, runs: int) -> Figure:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "manifests.yaml")
        with path.open("w") as stream:
            for number in range(services):
                name = f"service{number}"
                made = dumps.template(name, 100 + 10 * (number % 90))
                objects = [dumps.controller("Deployment", name, "shop", made, 1 + number % 5)]
                if with_service_objects:
                    spec = {"selector": {"app": name}, "ports": [{"port": 80, "targetPort": 8080}]}
                    objects.append(
                        {
                            "apiVersion": "v1",
                            "kind": "Service",
                            "metadata": {"name": name},
                            "spec": spec,
                        }
                    )
                yaml.dump_all(objects, stream, yaml.CSafeDumper, explicit_start=True)
        figure = median_of(runs, lambda: whole_process(*PRODUCT, "admit", "-f", path))
        return figure._replace(
            note=f"{services:,} Deployments, {path.stat().st_size / 1e3:,.0f} kB"
        )


ROWS = (
    Row("why-json", None, lambda share: why(share, ".json"), is_command=True),
    Row("why-short", None, lambda share: why(share, ".json", short=True), is_command=True),
    Row("why-slack", None, lambda share: why(share, ".json", slack=0.3), is_command=True),
    Row("why-yaml", 20, lambda share: why(share, ".yaml"), most_bytes=10**9),
    Row("admit-shop", 0.25, lambda _: admit(12, True, 5), grows=False),
    Row("admit-many", 5, lambda share: admit(int(10_000 * share), False, 3)),
)
