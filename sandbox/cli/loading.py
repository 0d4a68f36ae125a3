"""Loads a scenario by the shared flags, and tells what there is to tell about the input."""

import argparse
from pathlib import Path
from typing import NamedTuple

from sandbox.cli.output import tell, warn
from sandbox.documents.problems import Findings
from sandbox.model.collector import collector_paused
from sandbox.model.frozen import FrozenMap
from sandbox.scenario.dumps.anonymize import anonymized
from sandbox.scenario.dumps.renaming import Renamer
from sandbox.scenario.from_preset import is_edited_preset
from sandbox.scenario.load import Options, is_changed_preset, load
from sandbox.scenario.prices import load_prices
from sandbox.scenario.scenario import Scenario
from sandbox.scenario.usage.loads import UsageFile
from sandbox.simulation.simulation import Simulation


class Loaded(NamedTuple):
    scenario: Scenario
    is_changed_preset: bool
    renamer: Renamer | None = None  # under --anonymize


def load_input(args: argparse.Namespace, name: str | None, quiet: bool = False) -> Loaded:
    """If `quiet`, the assumptions are left to the caller."""
    findings = Findings()
    options = Options(
        rules=args.rules,
        profile=args.profile,
        settings=FrozenMap(args.set),
        pool_label=args.pool_label,
        pool_limits=FrozenMap(args.pool),
        prices=load_prices(args.prices, findings) if args.prices else None,
        usage=tuple(UsageFile(Path(path), resource) for resource, path in args.usage),
        progress=lambda objects: tell(f"read {objects:,} objects…"),
    )
    with collector_paused():
        scenario = load(name, args.files, options)
    warn([*findings.warnings, *scenario.warnings])

    renamer = None
    if args.anonymize:
        if scenario.setup.timeline or scenario.expectations or scenario.companions:
            tell("warning: --anonymize leaves out the timeline, the expectations and saved edits")
        scenario, renamer = anonymized(scenario)

    if not quiet:
        for note in scenario.assumptions:
            tell(f"assumed: {note}")
    is_changed = is_changed_preset(name, args.files, options) or is_edited_preset(scenario, options)
    return Loaded(scenario, is_changed, renamer)


def opened(scenario: Scenario) -> Simulation:
    """At the start or, for a workspace, where it was saved."""
    simulation = Simulation(scenario, unattended=True)
    for text in simulation.lacks:
        tell(f"warning: {text}")
    return simulation


def played(scenario: Scenario, length_s: int | None) -> Simulation:
    """From the start, with a workspace's edits: for that long, or until it has settled."""
    simulation = opened(scenario)
    if "Workspace" in scenario.companions:
        simulation.restart()
    simulation.run(length_s)
    return simulation
