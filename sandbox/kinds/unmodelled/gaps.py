"""A gap is something in the input that is not modelled, and could change an answer."""

from enum import Enum, auto

from sandbox.kinds.kind import Ref
from sandbox.model.value import Value


class Effect(Enum):
    """What it could do. The weightiest come first."""

    # It brings pods
    KUSTOMIZATION = auto()
    TEMPLATE = auto()
    MAKES_PODS = auto()
    DEPLOYS = auto()
    STOOD_IN = auto()  # its pods are counted, from the table of operators
    # It changes pods, or their number
    RESIZES = auto()
    SCALES = auto()
    INJECTS = auto()
    MUTATES = auto()
    NOT_APPLIED = auto()  # a run models it, and `admit` does not
    MISSING_RUNTIME_CLASS = auto()
    # It refuses or holds pods, or changes nodes
    REPORTED = auto()
    REFUSES = auto()
    OBJECT_QUOTA = auto()
    QUEUES = auto()
    DEVICES = auto()
    PROVISIONS = auto()
    UNHEALTHY = auto()
    STRAY_GROUP = auto()
    EMPTY_GROUP = auto()
    GROUP_IN_TROUBLE = auto()
    UNSCALED_TARGET = auto()
    FIELD = auto()
    UNKNOWN = auto()


_ADD_TO_A_BILL = frozenset(
    {effect for effect in Effect if effect.value < Effect.REPORTED.value} | {Effect.UNKNOWN}
)


class Gap(Value):
    ref: Ref
    effect: Effect
    subject: Ref | None = None  # the one workload that it bears on, if that is known
    detail: str = ""  # a field's or a group's name, or a real program's own message
    numbers: tuple[int, ...] = ()  # of pods or nodes: a count, or a range

    @property
    def adds_to_a_bill(self) -> bool:
        return self.effect in _ADD_TO_A_BILL
