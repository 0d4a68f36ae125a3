"""From a scenario and manifests to a Scenario that is ready to run."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from sandbox.admission.rules import RULE_SETS
from sandbox.catalog.prices import Prices
from sandbox.documents import files
from sandbox.documents.fields import Fields
from sandbox.documents.problems import BadInput, Findings, Problem
from sandbox.documents.sources import read_documents
from sandbox.documents.versions import own_kind
from sandbox.engine.setup import Setup
from sandbox.kinds import Deployment, Node, Object, PodObject, Ref, Workload
from sandbox.kinds.custom_resources import CustomResource
from sandbox.kinds.pool import Rule
from sandbox.kinds.reading import check_limits
from sandbox.kinds.unmodelled.fields import field_gaps
from sandbox.kinds.unmodelled.gaps import Gap
from sandbox.kinds.unmodelled.objects import effect_of
from sandbox.kinds.unmodelled.operators import Operator, missed_paths
from sandbox.model import keys
from sandbox.model.frozen import EMPTY, FrozenMap
from sandbox.model.text import count, hint
from sandbox.model.value import replace
from sandbox.scenario import checks, defaults, presets
from sandbox.scenario.dumps import nodes as dumped_nodes
from sandbox.scenario.dumps import owners
from sandbox.scenario.dumps.evidence import STATUS_NAME, Evidence
from sandbox.scenario.dumps.installed import Installed, installed_autoscaler
from sandbox.scenario.dumps.pools import with_autoscaling
from sandbox.scenario.intake import Intake
from sandbox.scenario.operated import with_operated
from sandbox.scenario.operators import read_operators
from sandbox.scenario.pools import read_node_policy, rules_fault
from sandbox.scenario.prices import read_prices
from sandbox.scenario.scenario import Scenario, read_scenario
from sandbox.scenario.usage.loads import UsageFile, with_usage

_PROGRESS_EVERY = 5000  # objects
_NODE_POLICY = "HorizontalNodeAutoscaler"  # CCE's own object for a pool's rules


class Options(NamedTuple):
    """What the command line may override."""

    rules: str | None = None
    profile: str | None = None
    settings: FrozenMap[str, str] = EMPTY
    pool_label: str = ""
    pool_limits: FrozenMap[str, tuple[int, int]] = EMPTY
    prices: Prices | None = None
    usage: tuple[UsageFile, ...] = ()
    progress: Callable[[int], object] | None = None  # told how many objects have been read

    @property
    def change_the_run(self) -> bool:
        return bool(self.rules or self.profile or self.settings or self.pool_limits or self.usage)


NO_OPTIONS = Options()


def load(name: str | None, paths: Sequence[str] = (), options: Options = NO_OPTIONS) -> Scenario:
    """`name` is a preset or a path. Without it and without manifests, the tour."""
    sources = list(paths)
    if name or not paths:
        sources.insert(0, presets.locate(name or presets.DEFAULT))

    reading = Reading(options, may_read_files=True)
    reading.take(read_documents(sources, reading.findings))
    if sources[0] == "-":
        return reading.finish("stdin")
    return reading.finish(Path(sources[0]).resolve().stem)


def load_text(text: str, file: str, options: Options = NO_OPTIONS) -> Scenario:
    """For text that came from elsewhere than the user's own disk: it can name no other file."""
    reading = Reading(options, may_read_files=False)
    reading.take(files.documents(text, file, reading.findings))
    return reading.finish(file)


def is_changed_preset(name: str | None, paths: Sequence[str], options: Options) -> bool:
    """A preset's expectations describe it as it is shipped, so then they do not apply."""
    is_preset = name in presets.shipped() or not (name or paths)
    return is_preset and (bool(paths) or options.change_the_run)


class NodePolicy(NamedTuple):
    document: Fields
    pools: tuple[str, ...]
    rules: tuple[Rule, ...]


class Reading:
    """One input, gathered document by document, so that a dump is never in memory whole."""

    def __init__(self, options: Options, may_read_files: bool) -> None:
        self.options = options
        self.may_read_files = may_read_files
        self.findings = Findings()
        self.notes: list[str] = []  # what had to be assumed

        self.intake = Intake()
        self.scenario: Scenario | None = None
        self.scenario_place = ("", 0)
        self.prices = options.prices
        self.companions: dict[str, Fields] = {}
        self.policies: list[NodePolicy] = []
        self.operators: list[Operator] = []

        # What only a workload's document can tell.
        self.installed: Installed | None = None
        self.waiting: dict[Ref, str] = {}
        self.evidence = Evidence()
        self.field_gaps: list[Gap] = []
        self._looked_at: set[Ref] = set()  # the owners of which one pod has been looked at
        self.over_limits = Findings()  # errors only if the rule set turns out to be none

    def take(self, documents: Iterable[Fields]) -> None:
        for number, document in enumerate(documents, 1):
            if self.options.progress and number % _PROGRESS_EVERY == 0:
                self.options.progress(number)
            if kind := own_kind(document):
                self._take_own(kind, document)
            elif document.data.get("kind") == _NODE_POLICY:
                self.policies.append(NodePolicy(document, *read_node_policy(document)))
            elif isinstance(item := self.intake.take(document), Workload):
                self._look_into(item, document)
            elif item and item.ref.name == STATUS_NAME:
                self.evidence.take_status(item.ref, document)
            elif item and document.data.get("kind") == "Event":
                self.evidence.take_event(document.data)

    def _take_own(self, kind: str, document: Fields) -> None:
        if kind in self.companions or (kind == "Scenario" and self.scenario):
            document.error("kind", f"this is a second {kind}; one run takes one")
        elif kind == "Scenario":
            folder = Path(document.file).parent if self.may_read_files else None
            self.scenario = read_scenario(document, folder)
            self.scenario_place = document.file, document.line
            self.intake.scenario_files.add(document.file)
        elif kind == "Operators":
            self.operators += read_operators(document)
        elif kind == "Prices":
            self.prices = self.prices or read_prices(document)
        else:
            self.companions[kind] = document

    def _look_into(self, workload: Workload, document: Fields) -> None:
        set_aside = Fields(document.data, document.file, self.over_limits, document.line)
        check_limits(workload, set_aside)

        is_pending = isinstance(workload, PodObject) and not workload.node_name
        if is_pending and (awaited := dumped_nodes.waits_for(document)):
            self.waiting[workload.ref] = awaited

        self.evidence.take_workload(workload, document.data)
        if workload.owner not in self._looked_at:
            self.field_gaps += field_gaps(workload.ref, document.data)
            if isinstance(workload, PodObject) and workload.owner:
                self._looked_at.add(workload.owner)

        # The autoscaler's Deployment names it better than one of its pods does.
        if isinstance(workload, Deployment) or not self.installed:
            self.installed = installed_autoscaler(workload, document) or self.installed

    def finish(self, name: str) -> Scenario:
        """`name` is for input without a Scenario. Raises BadInput."""
        self.findings.check()
        if not (self.scenario or self.intake.places or "Demo" in self.companions):
            raise BadInput(f"{name}: there is neither a Scenario nor a Kubernetes object in it")

        scenario = self.scenario or Scenario(Setup(name))
        setup = replace(scenario.setup, objects=tuple(self._objects()))
        setup = self._with_cluster(setup)
        setup = replace(
            setup,
            settings=setup.settings.changed(self.options.settings),
            prices=self.prices or setup.prices,
        )
        setup = self._with_pool_details(setup)
        setup = self._without_lost_pods(setup)
        if usage := (*scenario.usage, *self.options.usage):
            setup = with_usage(setup, usage, self.findings)
        setup = replace(
            setup,
            documents=self.intake.documents_of(setup.objects),
            gaps=(*self._stripped_gaps(setup), *self.evidence.gaps(setup.objects)),
        )

        self._check(setup)
        return Scenario(
            setup,
            scenario.expectations,
            notes=tuple(self.notes),
            skipped=self._skipped(),
            warnings=tuple(dict.fromkeys(self.findings.warnings)),
            companions=FrozenMap(self.companions),
        )

    def _objects(self) -> list[Object]:
        items = dumped_nodes.with_common_zones(owners.link_owners(self.intake.finish()))
        if self.scenario or not self.intake.dump_files:  # a dump has all the pods that there are
            items = with_operated(items, self.intake.custom, self.operators)
        label = self.options.pool_label
        if not label:
            return items
        if not any(isinstance(item, Node) and label in item.labels for item in items):
            raise BadInput(f"--pool-label: no node has the label {label}")
        return [dumped_nodes.with_pool_label(item, label) for item in items]

    def _with_cluster(self, setup: Setup) -> Setup:
        """With its rule set, its profile and its pools, chosen here if no Scenario gives them."""
        rules = self.options.rules
        profile = self.options.profile
        nodes = [item for item in setup.objects if isinstance(item, Node)]

        if self.scenario:
            rules, profile = rules or setup.rules, profile or setup.profile
            if not any(self.intake.is_dumped_apart(node.ref) for node in nodes):
                declared = [pool.name for pool, _ in setup.pools]
                found = dumped_nodes.pools_found(nodes, declared, profile)
                pools = (*setup.pools, *((pool, 0) for pool in found))
                return self._as_observed(replace(setup, rules=rules, profile=profile, pools=pools))

        if not nodes:
            setup, self.notes = defaults.without_nodes(setup, rules, profile)
            return setup
        setup, self.notes = defaults.with_nodes(
            setup,
            rules=rules,
            profile=profile,
            installed=self.installed,
            evidence=self.evidence,
        )
        return self._as_observed(setup)

    def _as_observed(self, setup: Setup) -> Setup:
        """With what a dump's pods show, and their templates and our scheduler do not."""
        # A Scenario's own file is taken as it stands: an export has its pods as admitted.
        places = self.intake.places
        own_files = self.intake.scenario_files
        items, changed = owners.as_their_pods(
            setup.objects, is_dumped=lambda pod: places[pod.ref][0] not in own_files
        )
        if changed:
            self.notes.append(
                f"the pods of {count(changed, 'workload')} differ from their template, as when a "
                "sidecar is injected; new pods are taken to be like them"
            )
        for position, item in enumerate(items):
            if isinstance(item, PodObject) and item.ref in self.waiting:
                items[position] = item.annotated(keys.WAITS_FOR, self.waiting[item.ref])
        return replace(setup, objects=tuple(self.evidence.marked(items)))

    def _stripped_gaps(self, setup: Setup) -> Iterator[Gap]:
        """A document that is kept is looked at when someone asks. A pod's gap is its workload's."""
        stripped = [gap for gap in self.field_gaps if self.intake.is_stripped(gap.ref)]
        if not stripped:
            return
        subjects = {item.ref: item.ref for item in setup.objects}
        for item in setup.objects:
            if isinstance(item, PodObject) and item.owner:
                subjects[item.ref] = item.owner
        for gap in stripped:
            if subject := subjects.get(gap.ref):
                yield replace(gap, ref=subject, subject=subject)

    def _with_pool_details(self, setup: Setup) -> Setup:
        pools = {pool.name: pool for pool, _ in setup.pools}
        declared = [pool.name for pool, _ in self.scenario.setup.pools] if self.scenario else []
        for name, (least, most) in self.options.pool_limits.items():
            if name not in pools:
                raise BadInput(f"--pool: there is no pool {name}; {hint(name, pools)}")
            pools[name] = replace(pools[name], min=least, max=most)
            if name not in declared:  # the autoscaler's status may have left it out
                pools[name] = with_autoscaling(pools[name], on=True)
            elif not any(spec.autoscaling for spec in pools[name].specs):
                message = f"--pool: {name} has autoscaling off, so its limits change nothing"
                self.findings.warnings.append(Problem(*self.scenario_place, "", message))

        for policy in self.policies:
            spec = policy.document.child("spec")
            for name in policy.pools:
                if name not in pools:
                    message = f"no pool has the name {name}, so the rules are skipped"
                    spec.warn("targetNodepoolIds", message)
                    continue
                pools[name] = replace(pools[name], rules=pools[name].rules + policy.rules)
                if fault := rules_fault(pools[name].rules):
                    spec.error("rules", fault)

        return replace(setup, pools=tuple((pools[pool.name], nodes) for pool, nodes in setup.pools))

    def _without_lost_pods(self, setup: Setup) -> Setup:
        """A pod on a missing node is a mistake in a scenario, and only a race in a dump."""
        names = checks.first_node_names(setup)
        lost = {}
        for pod in setup.objects:
            if isinstance(pod, PodObject):
                node = pod.node_name or pod.pinned
                if node and node not in names:
                    lost[pod.ref] = node
        if not lost:
            return setup

        for ref, node in lost.items():
            if self.scenario and not self.intake.is_dumped_apart(ref):
                message = f"there is no node {node}; {hint(node, sorted(names)[:500])}"
                problem = Problem(*self.intake.places[ref], "spec.nodeName", message)
                self.findings.errors.append(problem)
        self.notes.append(f"left out: {count(len(lost), 'pod')} on nodes that are not in the input")
        return replace(setup, objects=tuple(item for item in setup.objects if item.ref not in lost))

    def _check(self, setup: Setup) -> None:
        findings = self.findings
        if not RULE_SETS[setup.rules].is_autopilot:
            findings.errors += self.over_limits.errors
        for message in checks.excesses(setup):
            findings.errors.append(Problem(*self.scenario_place, "", message))
        for message in checks.loads_without_targets(setup):
            findings.errors.append(Problem(*self.scenario_place, "spec.loads", message))
        findings.check()

        for message in checks.without_effect(setup):
            findings.warnings.append(Problem(*self.scenario_place, "", message))
        for item in self.intake.unmodelled:
            messages = list(checks.denials(item, setup.rules))
            if isinstance(item, CustomResource) and item.ref in self.intake.custom:
                messages += missed_paths(item, self.intake.custom[item.ref], self.operators)
            for message in messages:
                findings.warnings.append(Problem(*self.intake.places[item.ref], "", message))

    def _skipped(self) -> FrozenMap[str, int]:
        if self.scenario:
            return EMPTY
        idle = (item for item in self.intake.unmodelled if not effect_of(item))
        skipped = Counter(item.ref.kind for item in idle if item.ref != self.evidence.status)
        skipped["Event"] -= len(self.evidence.no_scale_out)  # those are quoted, and so were read
        return FrozenMap({kind: number for kind, number in skipped.items() if number > 0})
