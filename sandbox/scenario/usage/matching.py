"""Which workload a series is about."""

import re
from collections.abc import Iterable, Iterator

from sandbox.kinds import Object, PodObject, Ref, Workload
from sandbox.scenario.usage.series import LEGEND, Series

_NAMESPACE_LABELS = ("exported_namespace", "namespace", "kubernetes_namespace", "namespace_name")
_KIND_LABELS = ("deployment", "statefulset", "daemonset", "cronjob")
_TYPE_LABELS = ("workload_type", "owner_kind")
# The most telling first. Between the two lists, every label is tried against the pods' own.
_NAMING_LABELS = (
    *_KIND_LABELS,
    "workload",
    "owner_name",
    "exported_pod",
    "pod",
    "pod_name",
    LEGEND,
)
_LOOSE_LABELS = ("app", "service", "container", "name", "job")
# A word such as "canary" is no revision, which has a digit or else no vowel.
_REVISION = r"(?:(?=[a-z]*[0-9])[a-z0-9]{5,10}|[b-df-hj-np-tv-xz]{5,10})"
# What controllers add to a workload's name: a revision and five characters, or an ordinal.
_POD_ENDINGS = (r"-[a-z0-9]{5}", r"-[0-9]+", rf"-{_REVISION}-[a-z0-9]{{5}}")


class Matcher:
    def __init__(self, objects: Iterable[Object]) -> None:
        self._by_name: dict[str, dict[Ref, None]] = {}
        self._by_label: dict[tuple[str, str], dict[Ref, None]] = {}
        workloads = [item for item in objects if isinstance(item, Workload)]
        for workload in workloads:
            owner = workload.owner if isinstance(workload, PodObject) else None
            subject = owner or workload.ref
            if workload.owner and workload.ref.kind == "ReplicaSet":
                subject = workload.owner
            for name in (workload.ref.name, subject.name):
                self._by_name.setdefault(name, {})[subject] = None
            for key, value in workload.template.labels.items():
                self._by_label.setdefault((_as_prometheus(key), value), {})[subject] = None

    def candidates(self, series: Series, label: str = "") -> list[Ref]:
        """One, unless the series names nothing or is ambiguous. `label` is the only one to read."""
        labels = series.labels
        namespace = next(filter(None, map(labels.get, _NAMESPACE_LABELS)), "")
        kind = next(filter(None, map(labels.get, _TYPE_LABELS)), "").lower()
        ambiguous: list[Ref] = []
        for key, found in self._readings(series, label):
            found = [ref for ref in found if namespace in ("", ref.namespace)]
            wanted = key if key in _KIND_LABELS else kind
            found = [ref for ref in found if ref.kind.lower() == wanted] or found
            if ambiguous:
                found = [ref for ref in found if ref in ambiguous]
            if len(found) == 1:
                return found
            ambiguous = found or ambiguous
        return ambiguous

    def _readings(self, series: Series, label: str) -> Iterator[tuple[str, list[Ref]]]:
        labels = series.labels
        if label:
            value = labels.get(label, labels.get(LEGEND, ""))
            yield label, self._labelled(label, value) or self._named(value)
            return
        # A series that says whose it is must not fall to a namesake of its container.
        key = next((key for key in _NAMING_LABELS if labels.get(key)), None)
        if key is not None:
            found = self._named(labels[key])
            yield key, found
            if not found and key != LEGEND:
                return
        for key, value in labels.items():
            yield key, self._labelled(key, value)
        for key in filter(labels.get, _LOOSE_LABELS):
            yield key, self._named(labels[key])

    def _labelled(self, key: str, value: str) -> list[Ref]:
        """kube-state-metrics puts label_ before a pod's own labels."""
        return list(self._by_label.get((_as_prometheus(key).removeprefix("label_"), value), ()))

    def _named(self, text: str) -> list[Ref]:
        """By a workload's or a pod's name, which a legend may give as NAMESPACE/NAME."""
        before, _, name = text.rpartition("/")
        stems = (re.sub(f"{ending}$", "", name) for ending in ("", *_POD_ENDINGS))
        found = next(filter(None, map(self._by_name.get, stems)), {})
        return [ref for ref in found if before in ("", ref.namespace, ref.kind.lower())]


def _as_prometheus(key: str) -> str:
    return re.sub(r"\W", "_", key)
