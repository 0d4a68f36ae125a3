"""What an operator reads in its own way, written out where the table of operators looks for it."""

from collections.abc import Iterable

from sandbox.documents.store import Document, field_at
from sandbox.model import keys

_KNATIVE_MINIMUM = "autoscaling.knative.dev/min-scale"
_KNATIVE_OLDER_MINIMUM = "autoscaling.knative.dev/minScale"
_KAFKA_OF_A_POOL = "strimzi.io/cluster"


def spelt_out(document: Document, siblings: Iterable[Document]) -> Document:
    """`siblings` are the input's custom resources."""
    if not isinstance(document.get("spec"), dict):
        return document
    group = str(document.get("apiVersion")).rpartition("/")[0]
    match group, document.get("kind"):
        case "serving.knative.dev", "Service":
            return _with_minimum(document)
        case "postgresql.cnpg.io", "Cluster":
            return _with_anti_affinity(document)
        case "kafka.strimzi.io", "Kafka" if any(_is_pool_of(each, document) for each in siblings):
            return _with(document, ("spec", "kafka", "replicas"), 0)
        case "kafka.strimzi.io", "KafkaNodePool" if not field_at(document, "spec", "resources"):
            kafka = next((each for each in siblings if _is_pool_of(document, each)), None)
            inherited = field_at(kafka, "spec", "kafka", "resources")
            return _with(document, ("spec", "resources"), inherited)
    return document


def _with(document: object, path: tuple[str, ...], value: object) -> Document:
    fields = document if isinstance(document, dict) else {}
    key, rest = path[0], path[1:]
    return fields | {key: _with(fields.get(key), rest, value) if rest else value}


def _with_minimum(service: Document) -> Document:
    annotations = ("spec", "template", "metadata", "annotations")
    older = field_at(service, *annotations, _KNATIVE_OLDER_MINIMUM)
    if older is None or field_at(service, *annotations, _KNATIVE_MINIMUM) is not None:
        return service
    return _with(service, (*annotations, _KNATIVE_MINIMUM), older)


def _with_anti_affinity(cluster: Document) -> Document:
    """CloudNativePG keeps its instances apart by preference, unless it is told to require it."""
    given = field_at(cluster, "spec", "affinity")
    if field_at(given, "podAntiAffinityType") != "required":
        return cluster
    if field_at(given, "enablePodAntiAffinity") is False:
        return cluster
    term = {
        "topologyKey": field_at(given, "topologyKey") or keys.HOSTNAME,
        "labelSelector": {"matchLabels": own_labels(str(field_at(cluster, "metadata", "name")))},
    }
    rules = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}
    return _with(cluster, ("spec", "affinity", "affinity"), rules)


def own_labels(workload_name: str) -> dict[str, str]:
    """Of a stand-in's pods, if its resource gives none."""
    return {"app": workload_name[:63].rstrip("-.")}


def _is_pool_of(pool: Document, kafka: Document) -> bool:
    if (pool.get("kind"), kafka.get("kind")) != ("KafkaNodePool", "Kafka"):
        return False
    if field_at(pool, "metadata", "namespace") != field_at(kafka, "metadata", "namespace"):
        return False
    named = field_at(pool, "metadata", "labels", _KAFKA_OF_A_POOL)
    return bool(named == field_at(kafka, "metadata", "name"))
