"""Where a combination is tried: in the scenario as if it were written so, or from a moment on."""

from collections.abc import Iterable, Iterator, Sequence

from sandbox.commands import Apply, Command, Patch, SetPool, SetResources, SetSetting
from sandbox.documents.patches import PatchType
from sandbox.engine.objects import lookup
from sandbox.engine.setup import Setup
from sandbox.explain.tuning.results import Chosen
from sandbox.kinds import Hpa, Node, Object, PodObject, Pool, Ref, Workload
from sandbox.kinds.writing import document_of, spec_difference
from sandbox.model.frozen import FrozenMap
from sandbox.model.pod import Amounts
from sandbox.model.quantity import MEMORY
from sandbox.model.text import count
from sandbox.model.value import replace
from sandbox.scenario.scenario import Scenario
from sandbox.simulation.simulation import Simulation
from sandbox.simulation.tuning.variables import Variable, check_range, read_variable


class Bench:
    """Tries commands on forks of a simulation, each on a branch of its own."""

    def __init__(self, simulation: Simulation, vary: Iterable[str]) -> None:
        """Raises ValueError if something that is to be varied names nothing."""
        self.simulation = simulation
        self._objects = self._known_objects()
        profile = simulation.view.autoscaler.profile
        self.variables = [read_variable(text, self._objects, profile) for text in vary]
        _check_distinct(self.variables)

    def _known_objects(self) -> dict[Ref, Object]:
        state = self.simulation.history.state
        refs = [*state.cluster.workloads, *state.denied]
        refs += [pool.ref for pool in state.cluster.pools.values()]
        refs += [hpa.ref for hpa in state.cluster.hpas()]
        return {ref: lookup.find(state, ref) for ref in refs}

    def start(self, chosen: Chosen) -> Simulation:
        """Raises ValueError or Refused if that combination cannot be."""
        fork = self.simulation.fork()
        if chosen:
            fork.submit(self.commands(chosen), "tuned")
        return fork

    def commands(self, chosen: Chosen) -> list[Command]:
        """What makes those choices in a running cluster."""
        found: list[Command] = [SetSetting(*setting) for setting in self._settings(chosen).items()]
        for ref in dict.fromkeys(each.ref for each in self.variables if each.ref):
            old = self._objects[ref]
            found += self._commands_for(old, self._varied(old, chosen))
        return found

    def caveats(self, chosen: Chosen) -> Iterator[str]:
        if any(variable.field == MEMORY for variable in self.variables):
            yield (
                "Running out of memory is not modelled, so the smallest memory request always "
                "looks best: give only sizes that cover the real usage."
            )
        for ref in dict.fromkeys(variable.ref for variable in self.variables if variable.ref):
            pool = self._objects[ref]
            if isinstance(pool, Pool) and not any(spec.autoscaling for spec in pool.specs):
                yield f"The pool {pool.name} has autoscaling off, so its limits change nothing."
            elif isinstance(pool, Pool):
                yield from self._maximum_caveats(self._varied_pool(pool, chosen))
        for command in self.commands(chosen):
            if isinstance(command, Apply) and isinstance(command.item, Pool):
                yield self._machine_caveat(command.item.name)

    def _maximum_caveats(self, pool: Pool) -> Iterator[str]:
        nodes = len(self.simulation.view.cluster.members[pool.name])
        if nodes > pool.max:
            yield (
                f"The pool {pool.name} starts with {count(nodes, 'node')}, and a maximum removes "
                f"none: these are not the figures of a pool of {pool.max:,}."
            )

    def _machine_caveat(self, pool: str) -> str:
        return f"The present nodes of {pool} keep their machines; only new nodes have the choice."

    def _settings(self, chosen: Chosen) -> dict[str, str]:
        return {each.name: chosen[each.name] for each in self.variables if not each.ref}

    def _varied(self, item: Object, chosen: Chosen) -> Object:
        for variable in self.variables:
            if variable.ref == item.ref:
                item = variable.changed(item, chosen[variable.name])
        check_range(item)
        return item

    def _varied_pool(self, pool: Pool, chosen: Chosen) -> Pool:
        varied = self._varied(pool, chosen)
        assert isinstance(varied, Pool)
        return varied

    def _commands_for(self, old: Object, new: Object) -> Iterator[Command]:
        match old, new:
            case _ if old == new:
                return
            case Pool(), Pool() if old.specs == new.specs:
                yield SetPool(new.name, min=new.min, max=new.max)
            case Hpa(), Hpa():
                yield self._hpa_patch(old, new)
            case Workload(), Workload():
                yield from _resizes(old, new)
            case _:
                yield Apply(new)

    def _hpa_patch(self, old: Hpa, new: Hpa) -> Patch:
        stored = self.simulation.view.cluster.documents.get(old.ref)
        return Patch(new.ref, spec_difference(old, new, stored), PatchType.MERGE)


class ScenarioBench(Bench):
    """Tries each combination as though the scenario had been written with it."""

    def __init__(self, scenario: Scenario, vary: Iterable[str]) -> None:
        self._scenario = scenario._replace(expectations=())
        super().__init__(self._opened(scenario.setup), vary)

    def _opened(self, setup: Setup) -> Simulation:
        simulation = Simulation(self._scenario._replace(setup=setup), unattended=True)
        if "Workspace" in self._scenario.companions:
            simulation.restart()
        return simulation

    def _known_objects(self) -> dict[Ref, Object]:
        setup = self._scenario.setup
        later = [command.item for _, command in setup.timeline if isinstance(command, Apply)]
        given = [*later, *setup.objects, *(pool for pool, _ in setup.pools)]
        return {item.ref: item for item in given}

    def start(self, chosen: Chosen) -> Simulation:
        if not chosen:
            return self.simulation.fork()
        setup = self._scenario.setup
        # A dump's pods are as they are, so its workloads change as they really would: by a rollout.
        has_pods = any(isinstance(each, PodObject) and each.owner for each in setup.objects)
        rollouts: list[tuple[int, Command]] = []
        objects = []
        documents = dict(setup.documents)
        for old in setup.objects:
            new = self._varied(old, chosen)
            if has_pods and isinstance(old, Workload) and new is not old:
                rollouts += [(0, command) for command in self._commands_for(old, new)]
                new = old
            elif new is not old and old.ref in documents:
                documents[old.ref] = document_of(new, documents[old.ref])
            objects.append(new)

        timeline = [(at_s, self._varied_entry(each, chosen)) for at_s, each in setup.timeline]
        return self._opened(
            replace(
                setup,
                settings=setup.settings.changed(self._settings(chosen)),
                pools=tuple((self._varied_pool(pool, chosen), size) for pool, size in setup.pools),
                objects=tuple(objects),
                documents=documents,
                timeline=(*rollouts, *timeline),
            )
        )

    def _machine_caveat(self, pool: str) -> str:
        objects = self._scenario.setup.objects
        if any(isinstance(item, Node) and item.labelled_pool == pool for item in objects):
            return super()._machine_caveat(pool)
        return (
            f"The figures are for a pool {pool} that has its machine from the start. The command "
            "changes only new nodes, so write the machine into the scenario to repeat them."
        )

    def _varied_entry(self, command: Command, chosen: Chosen) -> Command:
        if not isinstance(command, Apply):
            return command
        item = self._varied(command.item, chosen)
        if item is command.item:
            return command
        return Apply(item, command.document and document_of(item, command.document))


def _check_distinct(variables: Sequence[Variable]) -> None:
    seen = set()
    for variable in variables:
        key = variable.ref or variable.name, variable.field
        if key in seen:
            raise ValueError(f"{variable.name} is varied twice; give all its values at once: A,B,C")
        seen.add(key)


def _resizes(old: Workload, new: Workload) -> Iterator[SetResources]:
    containers = old.template.spec.containers
    for before, after in zip(containers, new.template.spec.containers, strict=True):
        if before != after:
            yield SetResources(
                new.ref,
                requests=_differing(before.requests, after.requests),
                limits=_differing(before.limits, after.limits),
                container=after.name if len(containers) > 1 else "",
            )


def _differing(old: Amounts, new: Amounts) -> Amounts:
    return FrozenMap({name: amount for name, amount in new.items() if old.get(name) != amount})
