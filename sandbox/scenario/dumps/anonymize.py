"""A scenario that can be shared: nothing in it that a user chose, and its verdicts unchanged."""

import re

from sandbox.engine.setup import Setup
from sandbox.kinds import CsiNode, Node, PodObject, StatefulSet, Unmodelled, Workload
from sandbox.kinds.pool_priorities import PoolPriorities
from sandbox.kinds.unmodelled.gaps import Effect
from sandbox.kinds.unmodelled.objects import effect_of
from sandbox.model.frozen import EMPTY
from sandbox.model.value import replace
from sandbox.scenario.dumps.renaming import Renamer
from sandbox.scenario.scenario import Scenario


def anonymized(scenario: Scenario) -> tuple[Scenario, Renamer]:
    """Only what is modelled can be renamed safely, so the rest is left out.

    That is the documents, the kinds that are only stored, the timeline and the expectations.
    """
    setup = scenario.setup
    renamer = Renamer()
    renamer.compared = _compared_as_numbers(setup)

    pools = tuple((renamer.pool(pool), nodes) for pool, nodes in setup.pools)
    _name_objects_first(setup, renamer)
    objects = tuple(filter(None, map(renamer.item, setup.objects)))
    loads = tuple(
        replace(load, name=renamer.word(load.name), target=renamer.ref(load.target))
        for load in setup.loads
    )
    pool_names = {pool.name for pool, _ in setup.pools}
    notes = tuple(_note(note, renamer, pool_names) for note in scenario.notes)
    if scenario.skipped:  # a custom kind's name may be private
        notes += ("objects that decide nothing were skipped",)
    if setup.gaps or any(
        isinstance(item, Unmodelled) and effect_of(item) for item in setup.objects
    ):
        notes += ("what is not modelled was left out unnamed, though it could change the answer",)

    renamed = replace(
        setup,
        name="anonymized",
        description="",
        pools=pools,
        objects=objects,
        documents=EMPTY,
        loads=loads,
        timeline=(),
        gaps=tuple(gap for gap in setup.gaps if gap.effect is Effect.UNHEALTHY),  # it names nothing
    )
    return Scenario(renamed, notes=notes), renamer


def _compared_as_numbers(setup: Setup) -> set[str]:
    specs = {item.template.spec for item in setup.objects if isinstance(item, Workload)}
    return {
        requirement.key
        for spec in specs
        for term in spec.required_nodes + spec.preferred_nodes
        for requirement in term.expressions
        if requirement.operator in ("Gt", "Lt")
    }


def _name_objects_first(setup: Setup, renamer: Renamer) -> None:
    """So that each name gets the stem of its own kind, and not that of a label which repeats it."""
    # A pod finds the claim of an ephemeral volume by this pattern.
    for item in setup.objects:
        if isinstance(item, PodObject):
            for volume in item.template.spec.volumes:
                if volume.type == "ephemeral":
                    renamed = f"{renamer.ref(item.ref).name}-{renamer.word(volume.name)}"
                    renamer.names[f"{item.ref.name}-{volume.name}"] = renamed

    for item in setup.objects:
        if isinstance(item, Node):
            renamer.word(item.name, "node")
        elif not isinstance(item, PodObject | Unmodelled | PoolPriorities | CsiNode):
            renamer.ref(item.ref)
        if isinstance(item, Workload) and item.owner:
            renamer.ref(item.owner)

    # A StatefulSet finds its claims by this pattern.
    for item in setup.objects:
        if isinstance(item, StatefulSet):
            for template in item.claim_templates:
                renamed = f"{renamer.word(template)}-{renamer.word(item.ref.name)}"
                renamer.names[f"{template}-{item.ref.name}"] = renamed


def _note(note: str, renamer: Renamer, pools: set[str]) -> str:
    """Scrubs a message about the input, which may name pools and the autoscaler's workload."""

    def pool(match: re.Match[str]) -> str:
        if match[0] in pools:
            return renamer.word(match[0])
        return match[0]

    # A note names objects as KIND/NAMESPACE/NAME, so whatever follows a slash is a name.
    note = re.sub(r"(?<=[a-z0-9]/)[-a-z0-9.]*[a-z0-9]", lambda match: renamer.word(match[0]), note)
    return re.sub(r"[-\w.]*\w", pool, note)
