"""Label selectors and node selector terms, in and out."""

from collections.abc import Iterable

from sandbox.documents.fields import Fields
from sandbox.documents.store import Document
from sandbox.kinds.metadata import given
from sandbox.model.selectors import NodeTerm, Requirement, Selector

_WITHOUT_VALUES = ("Exists", "DoesNotExist")
_OPERATORS = ("In", "NotIn", *_WITHOUT_VALUES)
_NODE_OPERATORS = (*_OPERATORS, "Gt", "Lt")


def read_selector(holder: Fields, key: str) -> Selector | None:
    if key not in holder:
        return None
    fields = holder.child(key)
    fields.only(("matchLabels", "matchExpressions"))
    by_labels = Selector.of(fields.labels("matchLabels")).requirements
    return Selector(by_labels + _read_requirements(fields, "matchExpressions", _OPERATORS))


def read_node_terms(holder: Fields, key: str) -> tuple[NodeTerm, ...]:
    if key not in holder:
        return ()
    fields = holder.child(key)
    fields.only(("nodeSelectorTerms",))
    fields.need("nodeSelectorTerms")
    return tuple(map(read_node_term, fields.each("nodeSelectorTerms")))


def read_node_term(fields: Fields, weight: int = 0) -> NodeTerm:
    fields.only(("matchExpressions", "matchFields"))
    return NodeTerm(
        expressions=_read_requirements(fields, "matchExpressions", _NODE_OPERATORS),
        fields=_read_requirements(fields, "matchFields", _OPERATORS),
        weight=weight,
    )


def _read_requirements(
    holder: Fields, key: str, operators: tuple[str, ...]
) -> tuple[Requirement, ...]:
    requirements = []
    for fields in holder.each(key):
        fields.only(("key", "operator", "values"))
        operator = fields.choice("operator", operators)
        values = fields.texts("values")
        if not fields.need("key", "operator") or not operator:
            continue
        if operator not in _WITHOUT_VALUES and not values:
            fields.need("values")
            continue
        requirements.append(Requirement(fields.text("key"), operator, values))
    return tuple(requirements)


def selector_data(selector: Selector | None) -> Document | None:
    if selector is None:
        return None
    # Only the leading requirements become matchLabels, so that reading gives the same order.
    labels: dict[str, str] = {}
    for key, operator, values in selector.requirements:
        if operator != "In" or len(values) != 1 or key in labels:
            break
        labels[key] = values[0]
    others = selector.requirements[len(labels) :]
    return given(matchLabels=labels, matchExpressions=_requirements_data(others))


def node_terms_data(terms: Iterable[NodeTerm]) -> Document:
    return given(nodeSelectorTerms=[node_term_data(term) for term in terms])


def node_term_data(term: NodeTerm) -> Document:
    return given(
        matchExpressions=_requirements_data(term.expressions),
        matchFields=_requirements_data(term.fields),
    )


def _requirements_data(requirements: Iterable[Requirement]) -> list[Document]:
    return [
        given(key=key, operator=operator, values=list(values))
        for key, operator, values in requirements
    ]
