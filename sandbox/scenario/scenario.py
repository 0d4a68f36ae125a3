"""The Scenario document, in and out."""

from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from sandbox.admission.rules import valid_rules
from sandbox.autoscalers.profiles import PROFILES, valid_profile
from sandbox.autoscalers.settings import SETTINGS
from sandbox.catalog.prices import LIST_PRICES
from sandbox.documents.fields import Fields
from sandbox.documents.problems import Problem
from sandbox.documents.versions import API_VERSION
from sandbox.engine.setup import Setup, Timing
from sandbox.kinds.write import given, manifest
from sandbox.model.cron import DEFAULT_START
from sandbox.model.frozen import EMPTY, FrozenMap
from sandbox.model.times import length
from sandbox.scenario.expect import Expectation, expectation_data, read_expectation
from sandbox.scenario.loads import load_data, read_load
from sandbox.scenario.pools import pool_data, read_pool, read_settings
from sandbox.scenario.prices import prices_document
from sandbox.scenario.timeline import entry_data, read_timeline

SPEC_FIELDS = (
    "description",
    "admission",
    "autoscaler",
    "timing",
    "start",
    "nodePools",
    "loads",
    "timeline",
    "expect",
)
TIMING_FIELDS = ("nodeBoot", "nodeDelete", "podStart", "podStop")


class Scenario(NamedTuple):
    setup: Setup
    expectations: tuple[Expectation, ...] = ()
    assumptions: tuple[
        str, ...
    ] = ()  # what had to be chosen for input without a Scenario, and how to supply it
    warnings: tuple[Problem, ...] = ()
    companions: FrozenMap[str, Fields] = (
        EMPTY  # a Workspace, Lesson or Demo document that stood beside it
    )


def _date(text: str) -> datetime:
    try:
        date = datetime.fromisoformat(text).replace(tzinfo=None, microsecond=0)
        if 1970 <= date.year <= 3000:
            return date
    except ValueError:
        pass
    raise ValueError(f"{text!r} is not a date and time such as 2026-01-05T08:00")


def read_scenario(document: Fields, folder: Path | None) -> Scenario:
    metadata, spec = document.child("metadata"), document.child("spec")
    metadata.need("name")
    spec.only(SPEC_FIELDS)
    autoscaler, timing = spec.child("autoscaler"), spec.child("timing")
    autoscaler.only(("profile", "settings"))
    timing.only(TIMING_FIELDS)
    setup = Setup(
        metadata.text("name"),
        spec.text("description").strip(),
        spec.parsed("admission", valid_rules, "none"),
        autoscaler.parsed("profile", valid_profile, "cce"),
        read_settings(autoscaler),
        Timing(*map(timing.duration, TIMING_FIELDS, Timing())),
        spec.parsed("start", _date, DEFAULT_START),
        tuple(map(read_pool, spec.each("nodePools"))),
        loads=tuple(read_load(fields, folder) for fields in spec.each("loads")),
        timeline=read_timeline(spec, "timeline", folder),
    )
    for key, names in (
        ("nodePools", [pool.name for pool, _ in setup.pools]),
        ("loads", [load.name for load in setup.loads]),
    ):
        if twice := next((name for name in names if names.count(name) > 1), None):
            spec.error(key, f"two have the name {twice}")
    _check_rules(spec, setup)
    return Scenario(setup, tuple(map(read_expectation, spec.each("expect"))))


def _check_rules(spec: Fields, setup: Setup) -> None:
    """CCE asks for a rule's trigger to be above the scale-in threshold, or a pool grows and shrinks in turn."""
    name = "scale-down-utilization-threshold"
    for pool, _ in setup.pools:
        text = (
            pool.settings.get(name)
            or setup.settings.get(name)
            or PROFILES[setup.profile].default(name)
        )
        for rule in pool.rules:
            if not rule.schedule and rule.above_percent <= 100 * SETTINGS[name].parse(text.strip()):
                spec.warn(
                    "nodePools",
                    f"{pool.name}'s rule, {rule}, is not above the scale-in threshold of {text}",
                )


def scenario_documents(scenario: Scenario) -> list[dict[str, Any]]:
    setup = scenario.setup
    spec = given(
        description=setup.description,
        admission=setup.rules,
        autoscaler=given(profile=setup.profile, settings=dict(setup.settings)),
        timing=dict(zip(TIMING_FIELDS, map(length, setup.timing), strict=True)),
        start=setup.calendar != DEFAULT_START and setup.calendar.isoformat(),
        nodePools=[pool_data(*entry) for entry in setup.pools],
        loads=[load_data(load) for load in setup.loads],
        timeline=[{"at": length(at_s)} | entry_data(command) for at_s, command in setup.timeline],
        expect=[expectation_data(expectation) for expectation in scenario.expectations],
    )
    head = {
        "apiVersion": API_VERSION,
        "kind": "Scenario",
        "metadata": {"name": setup.name},
        "spec": spec,
    }
    prices = [prices_document(setup.prices)] if setup.prices != LIST_PRICES else []
    return [head, *prices, *map(manifest, setup.objects)]
