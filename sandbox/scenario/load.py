"""From a scenario and manifests to a Scenario that is ready to run."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from sandbox.admission.admit import admit
from sandbox.autoscalers.profiles import PROFILES
from sandbox.catalog.prices import Prices
from sandbox.commands import Apply
from sandbox.documents import files
from sandbox.documents.fields import Fields
from sandbox.documents.problems import BadInput, Findings, Problem
from sandbox.documents.versions import own_kind
from sandbox.engine.setup import Setup
from sandbox.kinds import MOST_NODES, MOST_PODS, SCALABLE, Held, Node, Other, Ref, Workload
from sandbox.kinds.pool import Rule
from sandbox.kinds.read import ObjectReader, check_limits, read_documents
from sandbox.model import keys
from sandbox.model.collector import collector_paused
from sandbox.model.frozen import EMPTY, FrozenMap
from sandbox.model.text import count, hint, listing
from sandbox.scenario import defaults, presets
from sandbox.scenario.dumps import nodes as dumps
from sandbox.scenario.dumps import owners
from sandbox.scenario.dumps.installed import Installed, installed_autoscaler
from sandbox.scenario.pools import read_node_policy, rules_fault
from sandbox.scenario.prices import read_prices
from sandbox.scenario.scenario import Scenario, read_scenario


class Options(NamedTuple):
    """What the command line may override."""

    rules: str | None = None
    profile: str | None = None
    settings: FrozenMap[str, str] = EMPTY
    pool_label: str = ""
    pool_limits: FrozenMap[str, tuple[int, int]] = EMPTY
    prices: Prices | None = None
    progress: Callable[[int], object] | None = None  # told how many objects have been read


def load(name: str | None, paths: Sequence[str] = (), options: Options = Options()) -> Scenario:  # noqa: B008
    """`name` is a preset or a path; without it and without manifests, the tour."""
    name = name or (None if paths else presets.DEFAULT)
    sources = [presets.locate(name)] if name else []
    findings = Findings()
    with collector_paused():
        reading = Reading(findings, options)
        reading.take(
            read_documents([*sources, *paths], findings, dumps.UNREAD), may_read_files=True
        )
        first = Path((sources or paths)[0])
        return reading.finish("stdin" if first.name == "-" else first.resolve().stem)


def load_text(text: str, file: str, options: Options = Options()) -> Scenario:  # noqa: B008
    """For text that came from elsewhere than the user's own disk: it can name no other file."""
    findings = Findings()
    reading = Reading(findings, options)
    reading.take(files.documents(text, file, findings, dumps.UNREAD), may_read_files=False)
    return reading.finish(file)


class Reading:
    def __init__(self, findings: Findings, options: Options) -> None:
        self.findings, self.options = findings, options
        self.scenario: Scenario | None = None
        self.prices = options.prices
        self.companions: dict[str, Fields] = {}
        self.items: dict[Ref, Held] = {}
        self.places: dict[Ref, tuple[str, int]] = {}
        self.others: list[Other] = []
        self.policies: list[tuple[Fields, tuple[str, ...], tuple[Rule, ...]]] = []
        self.installed: Installed | None = None
        self.waiting: dict[Ref, str] = {}
        self.over_limits = Findings()  # errors only if the rule set turns out to be none

    def take(self, documents: Iterable[Fields], may_read_files: bool) -> None:
        reader = ObjectReader()
        for number, document in enumerate(documents, 1):
            if self.options.progress and number % 5000 == 0:
                self.options.progress(number)
            if kind := own_kind(document):
                self._own(kind, document, Path(document.file).parent if may_read_files else None)
            elif document.data.get("kind") == "HorizontalNodeAutoscaler":
                self.policies.append((document, *read_node_policy(document)))
            elif isinstance(item := reader.read(document), Other):
                self.others.append(item)
                self.places[item.ref] = document.file, document.line
            elif item:
                self.items[item.ref], self.places[item.ref] = item, (document.file, document.line)
                if isinstance(item, Workload):
                    check_limits(
                        item, Fields(document.data, document.file, self.over_limits, document.line)
                    )
                    if (
                        item.ref.kind == "Pod"
                        and not item.node_name
                        and (what := dumps.waits_for(document))
                    ):
                        self.waiting[item.ref] = what
                    if item.ref.kind == "Deployment" or not self.installed:
                        self.installed = installed_autoscaler(item, document) or self.installed

    def _own(self, kind: str, document: Fields, folder: Path | None) -> None:
        if kind in self.companions or (kind == "Scenario" and self.scenario):
            document.error("kind", f"this is a second {kind}; one run takes one")
        elif kind == "Scenario":
            self.scenario = read_scenario(document, folder)
            self.places[_SCENARIO] = document.file, document.line
        elif kind == "Prices":
            self.prices = self.prices or read_prices(document)
        else:
            self.companions[kind] = document

    def _problem(self, ref: Ref, message: str, field: str = "") -> Problem:
        return Problem(*self.places.get(ref, ("", 0)), field, message)

    def finish(self, name: str) -> Scenario:
        options, findings = self.options, self.findings
        findings.check()
        if self.scenario is None and not (self.items or self.others or "Demo" in self.companions):
            raise BadInput(f"{name}: there is neither a Scenario nor a Kubernetes object in it")
        items = dumps.with_common_zones(owners.link_owners(list(self.items.values())))
        if options.pool_label:
            items = [
                dumps.with_pool_label(item, options.pool_label) if isinstance(item, Node) else item
                for item in items
            ]
            if not any(
                isinstance(item, Node) and options.pool_label in item.labels for item in items
            ):
                raise BadInput(f"--pool-label: no node has the label {options.pool_label}")
        setup, notes = self._choose_cluster(
            (self.scenario.setup if self.scenario else Setup(name))._replace(objects=tuple(items))
        )
        setup = self._with_pool_details(
            setup._replace(
                settings=setup.settings.changed(options.settings),
                prices=self.prices or setup.prices,
            )
        )
        setup = self._with_known_nodes(setup, notes)
        self._check(setup)
        findings.check()
        if skipped := Counter(other.ref.kind for other in self.others if not self.scenario):
            notes.append(
                f"skipped, as they decide nothing: {listing([f'{n} {kind}' for kind, n in skipped.most_common()], 6)}"
            )
        expectations = self.scenario.expectations if self.scenario else ()
        return Scenario(
            setup,
            expectations,
            tuple(notes),
            tuple(dict.fromkeys(findings.warnings)),
            FrozenMap(self.companions),
        )

    def _choose_cluster(self, setup: Setup) -> tuple[Setup, list[str]]:
        options = self.options
        nodes = [item for item in setup.objects if isinstance(item, Node)]
        if not self.scenario:
            if nodes:
                setup, notes = defaults.with_nodes(
                    setup, options.rules, options.profile, self.installed
                )
                return self._as_observed(setup, notes), notes
            return defaults.without_nodes(setup, options.rules, options.profile)
        setup = setup._replace(
            rules=options.rules or setup.rules, profile=options.profile or setup.profile
        )
        found = dumps.pools_found(
            nodes, (pool.name for pool, _ in setup.pools), setup.profile == "autopilot"
        )
        return setup._replace(pools=(*setup.pools, *((pool, 0) for pool in found))), []

    def _as_observed(self, setup: Setup, notes: list[str]) -> Setup:
        """What a dump's pods show, and their templates and our scheduler do not."""
        items, changed = owners.as_their_pods(list(setup.objects))
        if changed:
            notes.append(
                f"the pods of {count(len(changed), 'workload')} differ from their template, as when a sidecar is "
                "injected; new pods are taken to be like them"
            )
        for position, item in enumerate(items):
            if isinstance(item, Workload) and item.ref in self.waiting:
                items[position] = owners.marked(item, keys.WAITS_FOR, self.waiting[item.ref])
        return setup._replace(objects=tuple(items))

    def _with_pool_details(self, setup: Setup) -> Setup:
        pools = {pool.name: pool for pool, _ in setup.pools}
        for name, (least, most) in self.options.pool_limits.items():
            if name not in pools:
                raise BadInput(f"--pool: there is no pool {name}; {hint(name, pools)}")
            pools[name] = pools[name]._replace(min=least, max=most)
        for document, names, rules in self.policies:
            for name in names:
                if name not in pools:
                    document.child("spec").warn(
                        "targetNodepoolIds",
                        f"no pool has the name {name}, so the rules are skipped",
                    )
                    continue
                pools[name] = pools[name]._replace(rules=pools[name].rules + rules)
                if fault := rules_fault(pools[name].rules):
                    document.child("spec").error("rules", fault)
        return setup._replace(pools=tuple((pools[pool.name], nodes) for pool, nodes in setup.pools))

    def _with_known_nodes(self, setup: Setup, notes: list[str]) -> Setup:
        """A pod on a node that is not there is a mistake in a scenario, and only a race in a dump."""
        names = {item.name for item in setup.objects if isinstance(item, Node)}
        for pool, number in setup.pools:
            free = (name for n in itertools.count(1) if (name := f"{pool.name}-{n}") not in names)
            names.update(list(itertools.islice(free, min(number, MOST_NODES))))
        pods = (
            item for item in setup.objects if isinstance(item, Workload) and item.ref.kind == "Pod"
        )
        lost = {
            pod.ref: node
            for pod in pods
            if (node := pod.node_name or pod.pinned) and node not in names
        }
        if self.scenario:
            for ref, node in lost.items():
                message = f"there is no node {node}; {hint(node, sorted(names)[:500])}"
                self.findings.errors.append(self._problem(ref, message, "spec.nodeName"))
        elif lost:
            notes.append(f"left out: {count(len(lost), 'pod')} on nodes that are not in the input")
        return (
            setup._replace(objects=tuple(item for item in setup.objects if item.ref not in lost))
            if lost
            else setup
        )

    def _check(self, setup: Setup) -> None:
        findings, profile = self.findings, PROFILES[setup.profile]
        if setup.rules == "none":
            findings.errors += self.over_limits.errors
        findings.errors += [self._problem(_SCENARIO, excess) for excess in excesses(setup)]
        refs = {item.ref for item in setup.objects}
        refs |= {item.owner for item in setup.objects if isinstance(item, Workload) and item.owner}
        refs |= {command.item.ref for _, command in setup.timeline if isinstance(command, Apply)}
        for load_ in setup.loads:
            if load_.target not in refs:
                message = f"the load {load_.name} is on {load_.target}, which does not exist"
                findings.errors.append(self._problem(_SCENARIO, message, "spec.loads"))
        own = [name for pool, _ in setup.pools for name in pool.settings]
        warnings = [
            warning for name in (*setup.settings, *own) if (warning := profile.unheeded(name))
        ]
        if any(pool.rules for pool, _ in setup.pools) and not profile.has(
            "scale-up-utilization-enabled"
        ):
            warnings.append(
                f"a pool's rules are CCE's, and have no effect under the profile {profile.name}"
            )
        if profile.provisions and not all(pool.provisioned for pool, _ in setup.pools):
            warnings.append(
                "Autopilot makes its own pools: those given here may shrink to nothing, and never grow"
            )
        findings.warnings += [self._problem(_SCENARIO, warning) for warning in warnings]
        for other in self.others:
            for violation in admit(other, setup.rules).violations:
                findings.warnings.append(
                    self._problem(other.ref, f"{other.ref} would be denied: {violation.message}")
                )


_SCENARIO = Ref("Scenario", "", "")


def excesses(setup: Setup) -> list[str]:
    """Where a setup is larger than the sandbox holds."""
    workloads = [item for item in setup.objects if isinstance(item, Workload)]
    nodes = sum(number for _, number in setup.pools) + sum(
        isinstance(item, Node) for item in setup.objects
    )
    wanted = sum(w.replicas for w in workloads if w.ref.kind in (*SCALABLE, "Job"))
    wanted += nodes * sum(w.ref.kind == "DaemonSet" for w in workloads)
    given = sum(w.ref.kind == "Pod" for w in workloads)
    sizes = (
        ("nodes", nodes, min(setup.most_nodes, MOST_NODES)),
        ("pods", max(wanted, given), min(setup.most_pods, MOST_PODS)),
    )
    return [
        f"this asks for {size:,} {noun}; the sandbox holds at most {most:,}"
        for noun, size, most in sizes
        if size > most
    ]
