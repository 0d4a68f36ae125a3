"""Where a pod may go, in and out: affinity, topology spread and tolerations."""

from sandbox.documents.fields import Fields
from sandbox.documents.store import Document
from sandbox.kinds.metadata import given, words
from sandbox.kinds.pod_spec.selectors import (
    node_term_data,
    node_terms_data,
    read_node_term,
    read_node_terms,
    read_selector,
    selector_data,
)
from sandbox.model.pod import PREFERRED, REQUIRED, PodSpec, PodTerm, Spread
from sandbox.model.selectors import EFFECTS, Toleration

AFFINITIES = ("nodeAffinity", "podAffinity", "podAntiAffinity")

_TERM_FIELDS = (
    "topologyKey",
    "labelSelector",
    "namespaces",
    "namespaceSelector",
    "matchLabelKeys",
    "mismatchLabelKeys",
)
_SPREAD_FIELDS = words(
    "topologyKey labelSelector maxSkew whenUnsatisfiable minDomains nodeAffinityPolicy"
    " nodeTaintsPolicy matchLabelKeys"
)
_POLICIES = ("Honor", "Ignore")


def with_affinity(spec: PodSpec, affinity: Fields) -> PodSpec:
    affinity.only(AFFINITIES)
    nodes, together, apart = map(affinity.child, AFFINITIES)
    for part in (nodes, together, apart):
        part.only((REQUIRED, PREFERRED))

    required_nodes = read_node_terms(nodes, REQUIRED)
    preferences = _weighted(nodes, "preference")
    return spec._replace(
        required_nodes=required_nodes,
        preferred_nodes=tuple(read_node_term(term, weight) for term, weight in preferences),
        affinity=_read_pod_terms(together),
        anti_affinity=_read_pod_terms(apart),
    )


def _weighted(holder: Fields, term_key: str) -> list[tuple[Fields, int]]:
    """The preferred terms, each with its weight."""
    terms = []
    for item in holder.each(PREFERRED):
        item.only(("weight", term_key))
        item.need("weight")
        terms.append((item.child(term_key), item.integer("weight", 1, least=1, most=100)))
    return terms


def _read_pod_terms(fields: Fields) -> tuple[PodTerm, ...]:
    preferences = _weighted(fields, "podAffinityTerm")
    required = [_read_pod_term(term, weight=0) for term in fields.each(REQUIRED)]
    preferred = [_read_pod_term(term, weight) for term, weight in preferences]
    return (*required, *preferred)


def _read_pod_term(fields: Fields, weight: int) -> PodTerm:
    fields.only(_TERM_FIELDS)
    fields.need("topologyKey")
    return PodTerm(
        topology_key=fields.text("topologyKey"),
        selector=read_selector(fields, "labelSelector"),
        namespaces=fields.texts("namespaces"),
        namespace_selector=read_selector(fields, "namespaceSelector"),
        match_label_keys=fields.texts("matchLabelKeys"),
        mismatch_label_keys=fields.texts("mismatchLabelKeys"),
        weight=weight,
    )


def read_spread(fields: Fields) -> Spread:
    fields.only(_SPREAD_FIELDS)
    fields.need("topologyKey", "maxSkew", "whenUnsatisfiable")
    unsatisfiable = fields.choice("whenUnsatisfiable", ("DoNotSchedule", "ScheduleAnyway"))
    return Spread(
        topology_key=fields.text("topologyKey"),
        selector=read_selector(fields, "labelSelector"),
        max_skew=fields.integer("maxSkew", 1, least=1),
        hard=unsatisfiable != "ScheduleAnyway",
        min_domains=fields.integer("minDomains", 1, least=1),
        honor_affinity=fields.choice("nodeAffinityPolicy", _POLICIES) != "Ignore",
        honor_taints=fields.choice("nodeTaintsPolicy", _POLICIES) == "Honor",
        match_label_keys=fields.texts("matchLabelKeys"),
    )


def read_toleration(fields: Fields) -> Toleration:
    fields.only(("key", "operator", "value", "effect", "tolerationSeconds"))
    operator = fields.choice("operator", ("Equal", "Exists"), "Equal")
    key = fields.text("key")
    if operator == "Equal" and not key:
        fields.error("operator", "a toleration without a key needs the operator Exists")
    return Toleration(
        key=key,
        operator=operator,
        seconds=fields.optional_integer("tolerationSeconds", least=-(2**31), most=2**63),
        value=fields.text("value"),
        effect=fields.choice("effect", EFFECTS),
    )


def affinity_data(spec: PodSpec) -> Document:
    preferred_nodes = [
        {"weight": term.weight, "preference": node_term_data(term)} for term in spec.preferred_nodes
    ]
    nodes = {REQUIRED: node_terms_data(spec.required_nodes), PREFERRED: preferred_nodes}
    return given(
        nodeAffinity=given(**nodes),
        podAffinity=_pod_terms_data(spec.affinity),
        podAntiAffinity=_pod_terms_data(spec.anti_affinity),
    )


def _pod_terms_data(terms: tuple[PodTerm, ...]) -> Document:
    required = []
    preferred = []
    for term in terms:
        if term.weight:
            preferred.append({"weight": term.weight, "podAffinityTerm": _pod_term_data(term)})
        else:
            required.append(_pod_term_data(term))
    return given(**{REQUIRED: required, PREFERRED: preferred})


def _pod_term_data(term: PodTerm) -> Document:
    return given(
        labelSelector=selector_data(term.selector),
        topologyKey=term.topology_key,
        namespaces=list(term.namespaces),
        namespaceSelector=selector_data(term.namespace_selector),
        matchLabelKeys=list(term.match_label_keys),
        mismatchLabelKeys=list(term.mismatch_label_keys),
    )


def spread_data(spread: Spread) -> Document:
    data = given(
        topologyKey=spread.topology_key,
        maxSkew=spread.max_skew,
        whenUnsatisfiable="DoNotSchedule" if spread.hard else "ScheduleAnyway",
        labelSelector=selector_data(spread.selector),
    )
    if spread.min_domains > 1:
        data["minDomains"] = spread.min_domains
    if not spread.honor_affinity:
        data["nodeAffinityPolicy"] = "Ignore"
    if spread.honor_taints:
        data["nodeTaintsPolicy"] = "Honor"
    return data | given(matchLabelKeys=list(spread.match_label_keys))


def toleration_data(toleration: Toleration) -> Document:
    return given(
        key=toleration.key,
        operator=toleration.operator,
        value=toleration.value,
        effect=toleration.effect,
        tolerationSeconds=toleration.seconds,
    )
