"""From files of many series to one load for each workload."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from sandbox.commands import Apply
from sandbox.documents.files import read_text
from sandbox.documents.problems import BadInput, Findings, Problem
from sandbox.engine.setup import Setup
from sandbox.kinds import Load, Ref
from sandbox.model.quantity import CPU, MEMORY
from sandbox.model.text import count, listing
from sandbox.model.value import replace
from sandbox.scenario.usage.grafana import read_grafana
from sandbox.scenario.usage.matching import Matcher
from sandbox.scenario.usage.prometheus import read_prometheus
from sandbox.scenario.usage.series import Grid, Series, gaps_text

_MOST_CORES = 1_000_000  # more than this is surely bytes
MOST_MEGABYTES = 100
_HOW_TO_MATCH = "sum by (namespace, workload) or by pod, or say which label names the workload"


class UsageFile(NamedTuple):
    path: Path
    resource: str = CPU
    label: str = ""
    percent: int = 100


def with_usage(setup: Setup, files: Iterable[UsageFile], findings: Findings) -> Setup:
    """A workload's real usage takes the place of the loads it had on that resource."""
    later = [command.item for _, command in setup.timeline if isinstance(command, Apply)]
    matcher = Matcher([*setup.objects, *later])
    loads = list(setup.loads)
    for file in files:
        found = _loads_in(file, matcher, findings)
        targets = {load.target for load in found}
        replaced = [
            each for each in loads if each.resource == file.resource and each.target in targets
        ]
        if replaced:
            names = listing([load.name for load in replaced])
            _warn(findings, file, f"its series take the place of the loads {names}")
        loads = [load for load in loads if load not in replaced]
        taken = {load.name for load in loads}
        for load in found:
            loads.append(replace(load, name=_free_name(load, taken)))
            taken.add(loads[-1].name)
    return replace(setup, loads=tuple(loads))


def _loads_in(file: UsageFile, matcher: Matcher, findings: Findings) -> list[Load]:
    if file.path.is_file() and file.path.stat().st_size > MOST_MEGABYTES * 10**6:
        advice = "query a longer step, or sum by workload"
        raise _refusal(file, f"it is over the limit of {MOST_MEGABYTES} MB for usage; {advice}")
    text = read_text(file.path)
    read = read_prometheus if text.lstrip().startswith(("{", "[")) else read_grafana
    every = read(text, str(file.path))
    every = [each for each in every if any(value is not None for value in each.samples.values())]
    if not every:
        raise _refusal(file, "it has no series with a value; check the query and its time range")

    grid = Grid(every)
    loads = []
    gaps = 0
    for target, several in _by_workload(file, every, matcher, findings).items():
        summed = grid.summed(_counted_once(several), 1 if file.resource == MEMORY else 1000)
        gaps += summed.gaps
        if file.resource == CPU and max(value for _, value in summed.points) > _MOST_CORES * 1000:
            raise _refusal(file, f"{target} would use over {_MOST_CORES:,} cores; is it memory?")
        loads.append(Load(target.name, target, file.resource, "steps", summed.points, file.percent))
    if gaps:
        _warn(findings, file, gaps_text(gaps))
    return loads


def _by_workload(
    file: UsageFile, every: Sequence[Series], matcher: Matcher, findings: Findings
) -> dict[Ref, list[Series]]:
    matched: dict[Ref, list[Series]] = {}
    unmatched = []
    for series in every:
        match matcher.candidates(series, file.label):
            case [only]:
                matched.setdefault(only, []).append(series)
            case []:
                unmatched.append(str(series))
            case several:
                unmatched.append(f"{series} (it could be {listing([str(ref) for ref in several])})")
    if not matched:
        raise _refusal(file, f"no series names one workload: {listing(unmatched)}; {_HOW_TO_MATCH}")
    if unmatched:
        left_out = count(len(unmatched), "series", "series")
        _warn(
            findings, file, f"left out {left_out} that name no one workload: {listing(unmatched)}"
        )
    return matched


def _counted_once(several: list[Series]) -> list[Series]:
    """Beside each container's series, cAdvisor gives the whole pod's and its sandbox's."""
    containers = [each for each in several if each.labels.get("container", "") not in ("", "POD")]
    return containers or several


def _free_name(load: Load, taken: set[str]) -> str:
    """An HPA finds a custom metric by its load's name, so the plainest name comes first."""
    target = load.target
    name = target.name
    for suffix in (load.resource, target.namespace, target.kind.lower()):
        if name in taken:
            name += f"-{suffix}"
    return name


def _warn(findings: Findings, file: UsageFile, message: str) -> None:
    findings.warnings.append(Problem(str(file.path), 0, "", message))


def _refusal(file: UsageFile, message: str) -> BadInput:
    return BadInput([Problem(str(file.path), 0, "", message)])
