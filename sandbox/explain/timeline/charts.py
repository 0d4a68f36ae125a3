"""The charts of a run, and of two runs laid over each other."""

from bisect import bisect_right
from collections.abc import Callable
from enum import Enum, auto
from functools import partial
from operator import attrgetter, itemgetter
from typing import NamedTuple

from sandbox.engine.meter import Sample
from sandbox.engine.outcome import all_served
from sandbox.explain.timeline.run import DEMAND_READERS, Reader, Run
from sandbox.kinds import Ref
from sandbox.kinds.load import Load
from sandbox.model.quantity import CPU, GI, MEMORY
from sandbox.model.text import count, money, share

MOST_POOLS = 4  # the last of them stands for all the rest
MOST_LOADS = 3


class Role(Enum):
    """What an area stands for."""

    ASKED = auto()
    WAITING = auto()
    READY = auto()
    POOL = auto()
    LOAD = auto()
    HARM = auto()
    COST = auto()
    BOTH_RUNS = auto()
    FIRST_RUN = auto()
    SECOND_RUN = auto()


class Series(NamedTuple):
    role: Role
    label: str  # for the legend, with its reading
    values: list[float]  # one for each column, and each from zero up
    workload: Ref | None = None


def figure(value: float) -> str:
    """With about three digits."""
    if value >= 100:
        return f"{value:,.0f}"
    decimals = 1 if value >= 1 else 2
    return f"{round(value, decimals):g}"


class Chart(NamedTuple):
    title: str
    series: list[Series]  # each hides those after it
    with_unit: Callable[[float], str]
    on_scale: Callable[[float], str] = figure
    is_count: bool = False
    short_title: str = ""

    @property
    def outline(self) -> list[float]:
        return [max(values) for values in zip(*(one.values for one in self.series), strict=True)]


def charts_of(run: Run, at_s: int) -> list[Chart]:
    """The most telling first. The readings are those at `at_s`."""
    here = run.sample_at(at_s)
    load_names = list(run.view.state.loads)[:MOST_LOADS]
    loads = [_load_chart(run, name, at_s) for name in load_names]
    return [
        _demand_chart(run, CPU, here),
        *_unserved_chart(run, at_s),
        *loads,
        _node_chart(run, here),
        _cost_chart(run, here),
        *_lapse_chart(run, here),
    ]


def memory_chart(run: Run, at_s: int) -> Chart:
    return _demand_chart(run, MEMORY, run.sample_at(at_s))


def _cores(value: float) -> str:
    return "1 core" if value == 1 else f"{figure(value)} cores"


def _gib(value: float) -> str:
    return f"{figure(value)} GiB"


def _counted(noun: str, value: float) -> str:
    return count(int(value), noun)


def _hourly(dollars: float) -> str:
    return f"{money(dollars)}/hour"


def _dollars(dollars: float) -> str:
    return money(dollars).removesuffix(".00")


_NODES = partial(_counted, "node")
_PODS = partial(_counted, "pod")


def _demand_chart(run: Run, resource: str, here: Sample) -> Chart:
    read = DEMAND_READERS[resource]
    asked = read.asked(here)
    waiting = f"{figure(read.with_waiting(here) - asked)} waiting"
    if here.pending:
        waiting += f" ({_PODS(here.pending)})"
    series = [
        Series(Role.ASKED, f"{figure(asked)} placed", run.peaks(read.asked)),
        Series(Role.WAITING, waiting, run.peaks(read.with_waiting)),
        Series(Role.READY, f"{figure(read.ready(here))} capacity", run.peaks(read.ready)),
    ]
    if resource == CPU:
        return Chart("Cores", series, _cores)
    return Chart("Memory, GiB", series, _gib)


def _node_chart(run: Run, here: Sample) -> Chart:
    """The pools are stacked."""
    sizes = dict.fromkeys(map(attrgetter("nodes"), run.samples))
    pools = list(dict.fromkeys(pool for by_pool in sizes for pool, _ in by_pool))
    groups = {pool or "no pool": [pool] for pool in pools}
    if len(pools) > MOST_POOLS:
        groups = dict(list(groups.items())[: MOST_POOLS - 1])
        others = pools[MOST_POOLS - 1 :]
        groups[count(len(others), "other pool")] = others

    series = []
    beneath: set[str] = set()
    for name, members in (groups or {"any pool": []}).items():
        beneath.update(members)
        # Most samples have the same nodes as many others, so each set of sizes is summed once.
        heights = {by_pool: _nodes_in(by_pool, beneath) for by_pool in sizes}
        label = f"{_nodes_in(here.nodes, set(members)):,} in {name}"
        series.append(Series(Role.POOL, label, run.peaks(partial(_height_of, heights))))
    return Chart("Nodes", series, _NODES, is_count=True)


_PoolSizes = tuple[tuple[str, int], ...]


def _nodes_in(sizes: _PoolSizes, pools: set[str]) -> int:
    return sum(size for pool, size in sizes if pool in pools)


def _height_of(heights: dict[_PoolSizes, int], sample: Sample) -> int:
    return heights[sample.nodes]


def _unserved_chart(run: Run, at_s: int) -> list[Chart]:
    """There is none while all load has been served. A short spell still shows in its column."""
    state = run.view.state
    shortages = run.shortages
    if not shortages:
        return []
    axis = run.axis
    by_column: list[dict[Ref, int]] = [{} for _ in range(run.columns)]
    for shortage in shortages:
        last_s = shortage.to_s - 1
        for column in range(axis.column(shortage.from_s), axis.column(last_s) + 1):
            ends = (
                max(axis.second(column), shortage.from_s),
                min(axis.second(column + 1) - 1, last_s),
            )
            worst = by_column[column]
            worst[shortage.workload] = max(worst.get(shortage.workload, 0), *map(shortage.at, ends))
    values = [sum(worst.values()) / 1000 for worst in by_column]

    here = sum(each.at(at_s) for each in shortages if each.from_s <= at_s < each.to_s)
    label = f"{_cores(here / 1000)}; {share(all_served(state).unserved_percent)} of all load so far"
    series = [Series(Role.HARM, label, values)]
    return [Chart("Unserved", series, _cores)]


def _lapse_chart(run: Run, here: Sample) -> list[Chart]:
    values = run.peaks(attrgetter("lapsed"))
    if not any(values):
        return []
    series = [Series(Role.HARM, f"{here.lapsed:,} down or under a budget's minimum", values)]
    return [Chart("Short of pods", series, figure, is_count=True, short_title="Pods short")]


def _cost_chart(run: Run, here: Sample) -> Chart:
    billed = "pod" if run.view.state.by_pod else "node"
    label = f"{_hourly(here.hourly)}, billed by {billed}"
    series = Series(Role.COST, label, run.peaks(attrgetter("hourly")))
    return Chart("Cost an hour", [series], _hourly, _dollars, short_title="Cost")


_LOAD_UNITS = {CPU: (1000, "cores", _cores), MEMORY: (GI, "GiB", _gib)}
_CUSTOM_UNIT = (1000, "in the metric's own unit", figure)


def _load_chart(run: Run, name: str, at_s: int) -> Chart:
    history = run.view.state.meter.load_history
    versions = [(since_s, load) for since_s, load in history if load.name == name]

    def load_at(second: int) -> Load:
        position = bisect_right(versions, second, key=itemgetter(0)) - 1
        _, load = versions[max(0, position)]
        return load

    load = load_at(at_s)
    size, unit, with_unit = _LOAD_UNITS.get(load.resource, _CUSTOM_UNIT)
    seconds = map(run.axis.second, range(run.columns))
    series = Series(
        role=Role.LOAD,
        label=f"{with_unit(load.at(at_s) / size)} on {load.target.short}",
        values=[load_at(second).at(second) / size for second in seconds],
        workload=load.target,
    )
    return Chart(f"Load, {unit}", [series], with_unit, short_title=f"Load {name}")


def overlaid_charts(runs: dict[str, Run]) -> list[Chart]:
    """Of two runs of one length. Those on which they differ come first."""
    nodes = _overlaid(runs, attrgetter("node_count"))
    waiting = _overlaid(runs, attrgetter("pending"))
    cost = _overlaid(runs, attrgetter("hourly"))
    cores = _overlaid(runs, DEMAND_READERS[CPU].asked)
    charts = [
        Chart("Nodes", nodes, _NODES, is_count=True),
        Chart("Cost an hour", cost, _hourly, _dollars),
        Chart("Pods waiting", waiting, _PODS, is_count=True),
        Chart("Cores placed", cores, _cores),
    ]
    return sorted(charts, key=lambda chart: len(chart.series) == 1)


def _overlaid(runs: dict[str, Run], read: Reader) -> list[Series]:
    """What both runs have, and above that what only one of them has."""
    first, second = (run.peaks(read) for run in runs.values())
    shared = list(map(min, first, second))
    if first == second:
        return [Series(Role.BOTH_RUNS, "the same in both runs", shared)]
    series = [Series(Role.BOTH_RUNS, "both runs", shared)]
    roles = (Role.FIRST_RUN, Role.SECOND_RUN)
    for name, role, values in zip(runs, roles, (first, second), strict=True):
        if values != shared:
            series.append(Series(role, f"only {name}", values))
    return series
