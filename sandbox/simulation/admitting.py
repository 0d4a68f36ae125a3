"""The public `admit`, and the values that it returns.

It needs no cluster, and so must not import the engine or numpy.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from sandbox.admission.result import Verdict as Verdict
from sandbox.admission.rules import DEFAULT_RULES
from sandbox.documents.problems import Findings
from sandbox.documents.sources import Source, documents_in
from sandbox.explain.admission_caveats import not_modelled_text, warning_text
from sandbox.explain.admitted_manifest import admitted_manifest
from sandbox.explain.cost.audit import Audit, Entry
from sandbox.explain.cost.audit_data import audit_data
from sandbox.explain.cost.bill import Terms
from sandbox.kinds.pod_spec.amounts import amounts_data
from sandbox.model.frozen import FrozenMap
from sandbox.model.pod import Container
from sandbox.simulation.auditing import audit_documents


@dataclass(frozen=True)
class Violation:
    """One reason why an object is denied."""

    constraint: str
    """Such as `autogke-no-host-port`. It starts with `sandbox-` where Google's is not known."""
    message: str
    field: str
    """The field at fault, such as `spec.template.spec.hostNetwork`."""
    line: int
    """The field's line in its file or text, or 0 for an object that was given as a dict."""
    fix: str
    """What to write instead."""


@dataclass(frozen=True)
class AdmittedContainer:
    """A container's sizes after admission, in Kubernetes' notation: `{"cpu": "250m"}`."""

    name: str
    requests: Mapping[str, str]
    limits: Mapping[str, str]


@dataclass(frozen=True)
class AdmittedObject:
    """What admission does to one object. A denied one's containers are those that were judged."""

    kind: str
    namespace: str
    """Empty for a kind that has none."""
    name: str
    verdict: Verdict
    violations: tuple[Violation, ...]
    containers: tuple[AdmittedContainer, ...]
    init_containers: tuple[AdmittedContainer, ...]
    warnings: tuple[str, ...]
    """What is allowed, but is probably not what its author meant."""
    not_modelled: tuple[str, ...]
    """What a real cluster may treat otherwise, mostly because Google publishes no rule for it."""
    _entry: Entry = field(repr=False, compare=False)
    _rules: str = field(repr=False, compare=False)

    @property
    def manifest(self) -> dict[str, Any] | None:
        """The whole object as `admit -o yaml` prints it, or None if it is denied.

        Each call makes a new copy, which is the caller's to change.
        """
        if self.verdict is Verdict.DENIED:
            return None
        return admitted_manifest(self._entry, self._rules)


@dataclass(frozen=True)
class AdmissionReport:
    """What `admit` found. Objects come in the order in which they were given."""

    rules: str
    workloads: tuple[AdmittedObject, ...]
    """Every object that carries a pod spec."""
    objects: tuple[AdmittedObject, ...]
    """The other objects that admission changes or denies."""
    warnings: tuple[str, ...]
    """About the input itself, such as a key that is written twice."""
    _audit: Audit = field(repr=False, compare=False)

    def result(self) -> dict[str, Any]:
        """What `admit -o json` prints, which also has the steps, the costs and the advice."""
        return audit_data(self._audit)


def admit(manifest: Source, rules: str = DEFAULT_RULES) -> AdmissionReport:
    """What Autopilot's admission does to some Kubernetes objects.

    `manifest` is YAML or JSON text, a dict, a list of dicts, or the Path of a file or a folder.
    It is never changed. A denial is an answer and not an error; input that cannot be read, and
    an unknown rule set, raise BadInput.
    """
    findings = Findings()
    audit = audit_documents(documents_in(manifest, findings), findings, rules=rules, terms=Terms())
    return AdmissionReport(
        rules=audit.rules,
        workloads=tuple(_admitted_object(entry, audit.rules) for entry in audit.workloads),
        objects=tuple(_admitted_object(entry, audit.rules) for entry in audit.others),
        warnings=tuple(dict.fromkeys(map(str, findings.warnings))),
        _audit=audit,
    )


def _admitted_object(entry: Entry, rules: str) -> AdmittedObject:
    ref = entry.item.object.ref
    result = entry.result
    containers: tuple[Container, ...] = ()
    init_containers: tuple[Container, ...] = ()
    if result.template:
        containers = result.template.spec.containers
        init_containers = result.template.spec.init_containers
    return AdmittedObject(
        kind=ref.kind,
        namespace=ref.namespace,
        name=ref.name,
        verdict=result.verdict,
        violations=tuple(_violations(entry)),
        containers=tuple(map(_admitted_container, containers)),
        init_containers=tuple(map(_admitted_container, init_containers)),
        warnings=tuple(map(warning_text, result.warnings)),
        not_modelled=tuple(map(not_modelled_text, result.not_modelled)),
        _entry=entry,
        _rules=rules,
    )


def _violations(entry: Entry) -> Iterator[Violation]:
    for violation in entry.result.violations:
        place = entry.place(violation)
        yield Violation(
            constraint=violation.constraint,
            message=violation.message,
            field=place.field,
            line=place.line,
            fix=violation.fix,
        )


def _admitted_container(container: Container) -> AdmittedContainer:
    return AdmittedContainer(
        name=container.name,
        requests=FrozenMap(amounts_data(container.requests)),
        limits=FrozenMap(amounts_data(container.limits)),
    )
