"""A place in simulated time that is finer than a second: a scan can be stepped phase by phase."""

from enum import IntEnum

from sandbox.model.value import Value


class Stage(IntEnum):
    """How far the present second has come: the last phase of its scan that is over."""

    BEFORE_SCAN = 0
    HEALTH = 1
    PENDING = 2
    SCALE_OUT = 3
    CHECK = 4
    DONE = 5


class Moment(Value, order=True):
    time_s: int
    stage: Stage = Stage.DONE
