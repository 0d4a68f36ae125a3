"""All that a run starts from."""

from collections.abc import Mapping
from datetime import datetime

from sandbox.catalog.prices import LIST_PRICES, Prices
from sandbox.commands import Command
from sandbox.documents.store import Document
from sandbox.kinds import MOST_NODES, MOST_PODS, Load, Object, Pool, Ref
from sandbox.kinds.unmodelled.gaps import Gap
from sandbox.model.cron import DEFAULT_START
from sandbox.model.frozen import EMPTY, FrozenMap
from sandbox.model.value import Value


class Timing(Value):
    node_boot_s: int = 120
    node_delete_s: int = 30
    pod_start_s: int = 5
    pod_stop_s: int = 5


class Setup(Value):
    name: str
    description: str = ""
    rules: str = "none"
    profile: str = "cce"
    settings: FrozenMap[str, str] = EMPTY
    timing: Timing = Timing()
    calendar: datetime = DEFAULT_START  # the date and time at second 0, for cron schedules
    pools: tuple[tuple[Pool, int], ...] = ()  # each with the number of nodes to make at the start
    objects: tuple[Object, ...] = ()
    # Reading one of these gives its object. What was stripped from a dump has none.
    documents: Mapping[Ref, Document] = EMPTY
    loads: tuple[Load, ...] = ()
    timeline: tuple[tuple[int, Command], ...] = ()  # in order of time
    prices: Prices = LIST_PRICES
    gaps: tuple[Gap, ...] = ()  # those that only a dump's stripped parts showed
    # A shared host sets these lower.
    most_pods: int = MOST_PODS
    most_nodes: int = MOST_NODES
