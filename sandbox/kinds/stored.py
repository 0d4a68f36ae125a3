"""Kinds that are stored whole and not modelled. Admission still judges a few of them.

A kind needs no row to be stored. A row gives it kubectl's short name, its scope and its columns.
"""

from itertools import product

from sandbox.documents.fields import Fields
from sandbox.documents.store import Document, field_at
from sandbox.kinds.kind import Column, Kind, Ref
from sandbox.kinds.pod_spec.selectors import read_selector
from sandbox.kinds.pool_priorities import (
    POOL_PRIORITIES,
    PoolPriorities,
    read_pool_priorities,
    write_pool_priorities,
)
from sandbox.model import keys
from sandbox.model.frozen import EMPTY, Labels
from sandbox.model.selectors import Selector
from sandbox.model.value import Value, replace


class Unmodelled(Value):
    ref: Ref
    labels: Labels


class Service(Unmodelled):
    external_ips: bool
    selector: Labels = EMPTY  # the scheduler spreads the pods that it selects


class Definition(Unmodelled):
    """A CustomResourceDefinition."""

    defines: str  # a kind
    scalable: bool


class Webhook(Value):
    rules: tuple[tuple[str, str], ...]  # each a group and a resource
    excluded_namespaces: tuple[str, ...]


class Webhooks(Unmodelled):
    """A mutating or validating webhook configuration."""

    hooks: tuple[Webhook, ...]


def read_unmodelled(document: Fields, ref: Ref) -> Unmodelled:
    return Unmodelled(ref, _labels(document))


def _labels(document: Fields) -> Labels:
    return document.child("metadata").strings("labels")


def _read_service(document: Fields, ref: Ref) -> Service:
    labels = _labels(document)
    spec = document.child("spec")
    with document.findings.forgiving():
        selector = spec.strings("selector")
    return Service(ref, labels, external_ips=bool(spec.items("externalIPs")), selector=selector)


def _read_config_map(document: Fields, ref: Ref) -> Unmodelled | PoolPriorities:
    if ref == POOL_PRIORITIES:
        return read_pool_priorities(document, ref)
    return read_unmodelled(document, ref)


def _read_definition(document: Fields, ref: Ref) -> Definition:
    spec = document.data.get("spec")
    versions = field_at(spec, "versions")
    holders = [spec, *versions] if isinstance(versions, list) else [spec]
    return Definition(
        ref,
        _labels(document),
        defines=str(field_at(spec, "names", "kind")),
        scalable=any(field_at(holder, "subresources", "scale") for holder in holders),
    )


def _read_webhooks(document: Fields, ref: Ref) -> Webhooks:
    labels = _labels(document)
    return Webhooks(ref, labels, hooks=tuple(map(_read_webhook, document.each("webhooks"))))


def _read_webhook(hook: Fields) -> Webhook:
    rules: list[tuple[str, str]] = []
    for rule in hook.each("rules"):
        rules += product(rule.texts("apiGroups"), rule.texts("resources"))

    excluded: list[str] = []
    selector = read_selector(hook, "namespaceSelector") or Selector()
    for requirement in selector.requirements:
        if requirement.key == keys.NAMESPACE_NAME and requirement.operator == "NotIn":
            excluded += requirement.values
    return Webhook(tuple(rules), tuple(excluded))


def _entries(document: Document) -> int:
    parts = (document.get(key) for key in ("data", "stringData", "binaryData"))
    return len({name for part in parts if isinstance(part, dict) for name in part})


def _stored(name: str, api_version: str, short: str = "", namespaced: bool = True) -> Kind:
    return Kind(name, api_version, short=short, namespaced=namespaced, modelled=False)


_ADMISSION = "admissionregistration.k8s.io/v1"
_NETWORKING = "networking.k8s.io/v1"
_RBAC = "rbac.authorization.k8s.io/v1"

SERVICE = Kind(
    "Service",
    "v1",
    short="svc",
    modelled=False,
    read=_read_service,
    columns=(Column("TYPE", lambda document: field_at(document, "spec", "type") or "ClusterIP"),),
)

CONFIG_MAP = Kind(
    "ConfigMap",
    "v1",
    short="cm",
    modelled=False,
    read=_read_config_map,
    write=write_pool_priorities,  # the only ConfigMap that has a value
    columns=(Column("DATA", _entries),),
)

SECRET = Kind(
    "Secret",
    "v1",
    modelled=False,
    columns=(
        Column("TYPE", lambda document: document.get("type") or "Opaque"),
        Column("DATA", _entries),
    ),
)

MUTATING_WEBHOOKS = Kind(
    "MutatingWebhookConfiguration",
    _ADMISSION,
    namespaced=False,
    modelled=False,
    read=_read_webhooks,
)
VALIDATING_WEBHOOKS = replace(MUTATING_WEBHOOKS, name="ValidatingWebhookConfiguration")

DEFINITION = Kind(
    "CustomResourceDefinition",
    "apiextensions.k8s.io/v1",
    short="crd",
    namespaced=False,
    modelled=False,
    read=_read_definition,
)

SIGNING_REQUEST = _stored(
    "CertificateSigningRequest", "certificates.k8s.io/v1", short="csr", namespaced=False
)
POD_SECURITY_POLICY = _stored("PodSecurityPolicy", "policy/v1beta1", short="psp", namespaced=False)

ROWS = (
    SERVICE,
    CONFIG_MAP,
    SECRET,
    _stored("ServiceAccount", "v1", short="sa"),
    _stored("Ingress", _NETWORKING, short="ing"),
    _stored("IngressClass", _NETWORKING, namespaced=False),
    _stored("NetworkPolicy", _NETWORKING, short="netpol"),
    _stored("Role", _RBAC),
    _stored("RoleBinding", _RBAC),
    _stored("ClusterRole", _RBAC, namespaced=False),
    _stored("ClusterRoleBinding", _RBAC, namespaced=False),
    _stored("CSIDriver", "storage.k8s.io/v1", namespaced=False),
    DEFINITION,
    _stored("APIService", "apiregistration.k8s.io/v1", namespaced=False),
    MUTATING_WEBHOOKS,
    VALIDATING_WEBHOOKS,
    SIGNING_REQUEST,
    POD_SECURITY_POLICY,
)
