"""From documents to an audit: what the `admit` command and the `admit` function share.

The command must start quickly, so nothing here may import the engine or numpy. It is
apart from the function's public values because even `dataclasses` would add a tenth to that time.
"""

from collections.abc import Iterable, Iterator

from sandbox.admission.rules import RULE_SETS, valid_rules
from sandbox.documents.fields import Fields
from sandbox.documents.problems import BadInput, Findings
from sandbox.documents.versions import own_kind
from sandbox.explain.cost.audit import Audit
from sandbox.explain.cost.bill import Terms
from sandbox.kinds import Workload
from sandbox.kinds.custom_resources import CustomResource
from sandbox.kinds.reading import check_limits, read_items, with_custom_workloads
from sandbox.kinds.refusals import check_as_api_server
from sandbox.kinds.unmodelled.operators import Operator, missed_paths


def audit_documents(
    documents: Iterable[Fields],
    findings: Findings,
    *,
    rules: str,
    terms: Terms,
    every: bool = False,
) -> Audit:
    """Reads and judges the documents, or raises BadInput with all that is wrong in them."""
    try:
        valid_rules(str(rules))  # a program may pass anything
    except ValueError as error:
        raise BadInput(str(error)) from None

    own_documents: list[Fields] = []
    items = with_custom_workloads(read_items(_kubernetes_only(documents, own_documents)))
    operators = [row for document in own_documents for row in _operators_in(document)]
    # A scenario or a workspace that an earlier release opened must go on opening.
    check_as_api_server(items, lenient_files={document.file for document in own_documents})
    for found, document in items:
        if isinstance(found, CustomResource):
            for message in missed_paths(found, document.data, operators):
                document.warn("spec", message)
    if not RULE_SETS[rules].is_autopilot:
        for item in items:
            if isinstance(item.object, Workload):
                check_limits(item.object, item.document)
    findings.check()

    audit = Audit(items, rules, terms, operators=operators, every=every)
    audit.skipped.update(str(document.data.get("kind")) for document in own_documents)
    return audit


def _operators_in(document: Fields) -> list[Operator]:
    if document.data.get("kind") != "Operators":
        return []
    # Only now, because the reader of our own formats is slow to import.
    from sandbox.scenario.operators import read_operators

    return read_operators(document)


def _kubernetes_only(documents: Iterable[Fields], own: list[Fields]) -> Iterator[Fields]:
    """Passes over the sandbox's own documents, such as a Scenario, and keeps them apart."""
    for document in documents:
        if own_kind(document):
            own.append(document)
        else:
            yield document
