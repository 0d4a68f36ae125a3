"""LimitRange, ResourceQuota and RuntimeClass: what the API server consults for each new pod."""

from functools import partial

from sandbox.documents.fields import Fields
from sandbox.documents.store import Document
from sandbox.kinds.kind import Kind, Ref
from sandbox.kinds.metadata import given, head
from sandbox.kinds.pod_spec.amounts import amounts_data, read_amounts
from sandbox.kinds.pod_spec.placement import read_toleration, toleration_data
from sandbox.model.frozen import EMPTY, FrozenMap, Labels
from sandbox.model.pod import Amounts
from sandbox.model.quantity import MEMORY, Amount, format_amount, parse_amount, parse_milli
from sandbox.model.selectors import Requirement, Toleration
from sandbox.model.value import Value

CONTAINER = "Container"


class Limits(Value):
    """One item of a LimitRange, as it was written."""

    type: str
    least: Amounts = EMPTY
    most: Amounts = EMPTY
    default: Amounts = EMPTY
    default_request: Amounts = EMPTY
    most_ratio_milli: FrozenMap[str, int] = EMPTY  # of the limit to the request

    @property
    def default_limits(self) -> dict[str, Amount]:
        """As the API server stores them: the maximum stands in for a missing default."""
        return self.most | self.default

    @property
    def default_requests(self) -> dict[str, Amount]:
        return self.least | self.default_limits | self.default_request


class LimitRange(Value):
    ref: Ref
    limits: tuple[Limits, ...] = ()


class Quota(Value):
    ref: Ref
    hard: Amounts = EMPTY
    scopes: tuple[str, ...] = ()
    scope_selector: tuple[Requirement, ...] = ()  # each key is a scope's name


class RuntimeClass(Value):
    ref: Ref
    handler: str = ""
    overhead: Amounts = EMPTY
    node_selector: Labels = EMPTY
    tolerations: tuple[Toleration, ...] = ()


def capped_resource(name: str) -> str:
    """The resource that a quota's entry is about: cpu, for limits.cpu."""
    return name.removeprefix("requests.").removeprefix("limits.")


def quota_text(name: str, amount: Amount) -> str:
    if name.endswith("requests.storage"):
        return format_amount(MEMORY, amount)
    return format_amount(capped_resource(name), amount)


def _read_limit_range(document: Fields, ref: Ref) -> LimitRange:
    return LimitRange(ref, tuple(map(_read_limits, document.child("spec").each("limits"))))


def _read_limits(item: Fields) -> Limits:
    item.only(("type", "min", "max", "default", "defaultRequest", "maxLimitRequestRatio"))
    ratios = item.child("maxLimitRequestRatio")
    most_ratio_milli = {name: ratios.parsed(name, parse_milli, 0) for name in ratios.data}
    # A claim's `storage` is bounded here too, so any name will do.
    amounts = partial(read_amounts, item, of_node=True)
    return Limits(
        item.text("type"),
        least=amounts("min"),
        most=amounts("max"),
        default=amounts("default"),
        default_request=amounts("defaultRequest"),
        most_ratio_milli=FrozenMap(most_ratio_milli),
    )


def _write_limit_range(limit_range: LimitRange) -> Document:
    items = [
        given(
            type=limits.type,
            min=amounts_data(limits.least),
            max=amounts_data(limits.most),
            default=amounts_data(limits.default),
            defaultRequest=amounts_data(limits.default_request),
            maxLimitRequestRatio={
                name: f"{milli}m" for name, milli in limits.most_ratio_milli.items()
            },
        )
        for limits in limit_range.limits
    ]
    return head(limit_range.ref) | {"spec": {"limits": items}}


def _read_quota(document: Fields, ref: Ref) -> Quota:
    spec = document.child("spec")
    spec.only(("hard", "scopes", "scopeSelector"))
    fields = spec.child("hard")
    hard = {}
    for name in fields.data:
        amount = fields.parsed(name, partial(parse_amount, capped_resource(name)), None)
        if amount is not None:
            hard[name] = amount
    selector = [
        Requirement(each.text("scopeName"), each.text("operator"), each.texts("values"))
        for each in spec.child("scopeSelector").each("matchExpressions")
    ]
    return Quota(ref, FrozenMap(hard), spec.texts("scopes"), tuple(selector))


def _write_quota(quota: Quota) -> Document:
    spec = given(
        hard={name: quota_text(name, amount) for name, amount in quota.hard.items()},
        scopes=list(quota.scopes),
    )
    if quota.scope_selector:
        expressions = [
            given(scopeName=scope, operator=operator, values=list(values))
            for scope, operator, values in quota.scope_selector
        ]
        spec["scopeSelector"] = {"matchExpressions": expressions}
    return head(quota.ref) | {"spec": spec}


def _read_runtime_class(document: Fields, ref: Ref) -> RuntimeClass:
    scheduling = document.child("scheduling")
    return RuntimeClass(
        ref,
        handler=document.text("handler"),
        overhead=read_amounts(document.child("overhead"), "podFixed"),
        node_selector=scheduling.labels("nodeSelector"),
        tolerations=tuple(map(read_toleration, scheduling.each("tolerations"))),
    )


def _write_runtime_class(runtime_class: RuntimeClass) -> Document:
    scheduling = given(
        nodeSelector=dict(runtime_class.node_selector),
        tolerations=[toleration_data(toleration) for toleration in runtime_class.tolerations],
    )
    return head(runtime_class.ref) | given(
        handler=runtime_class.handler,
        overhead=given(podFixed=amounts_data(runtime_class.overhead)),
        scheduling=scheduling,
    )


LIMIT_RANGE = Kind(
    "LimitRange",
    "v1",
    short="limits",
    lenient=True,
    read=_read_limit_range,
    write=_write_limit_range,
)
QUOTA = Kind(
    "ResourceQuota",
    "v1",
    short="quota",
    lenient=True,
    read=_read_quota,
    write=_write_quota,
)
RUNTIME_CLASS = Kind(
    "RuntimeClass",
    "node.k8s.io/v1",
    namespaced=False,
    lenient=True,
    read=_read_runtime_class,
    write=_write_runtime_class,
)
