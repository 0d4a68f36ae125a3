"""Between a load as a file gives it and the points that the engine follows."""

from collections.abc import Callable
from pathlib import Path

from sandbox.documents.fields import Fields
from sandbox.documents.problems import BadInput, Problem
from sandbox.kinds import Load
from sandbox.model.quantity import CPU, MEMORY, format_amount, parse_milli
from sandbox.model.value import replace
from sandbox.scenario.formats import loads as declared
from sandbox.scenario.formats.loads import SHAPES
from sandbox.scenario.formats.parts import Data, Part, read, write
from sandbox.scenario.usage.loads import UsageFile
from sandbox.scenario.usage.plain_csv import read_points
from sandbox.scenario.usage.series import Points

__all__ = [
    "SHAPES",
    "declared_load",
    "load_data",
    "load_from",
    "read_csv",
    "read_load",
    "usage_from",
]


def read_load(fields: Fields, folder: Path | None) -> Load:
    """`folder` is where a CSV is looked for, and None where no file may be read."""
    return load_from(read(declared.Load, fields), folder)


def load_data(load: Load) -> Data:
    return write(declared_load(load))


def read_csv(path: Path, resource: str, warnings: list[Problem] | None = None) -> Points:
    return read_points(path, _amount_parser(resource), [] if warnings is None else warnings)


def usage_from(given: tuple[declared.Usage, ...], folder: Path | None) -> tuple[UsageFile, ...]:
    if folder is None:
        for each in given:
            each.place.error("file", "no file can be read here; give the figures as loads")
        return ()
    return tuple(
        UsageFile(folder / each.file, each.resource, each.label, each.percent) for each in given
    )


def _amount_parser(resource: str) -> Callable[[str], int]:
    """Memory is counted in bytes, and everything else in thousandths."""
    if resource == MEMORY:
        return lambda text: parse_milli(text) // 1000
    return parse_milli


def load_from(given: declared.Load, folder: Path | None) -> Load:
    load = Load(
        name=given.name or given.target.name,
        target=given.target,
        resource=given.resource,
        shape="steps",
        points=(),
        percent=given.percent,
    )

    def amount(part: Part, key: str) -> int:
        return part.place.parsed(key, _amount_parser(given.resource), 0)

    if given.constant is not None:
        return replace(load, points=((0, amount(given, "constant")),))

    if given.steps is not None:
        by_moment = {step.at: amount(step, "value") for step in given.steps}
        return replace(load, points=tuple(sorted(by_moment.items())))

    # The engine divides by a ramp's length and by half a wave's, so neither may be zero.
    if ramp := given.ramp:
        first = (ramp.start, amount(ramp, "from"))
        last = (ramp.start + max(1, ramp.over), amount(ramp, "to"))
        return replace(load, shape="ramp", points=(first, last))

    if wave := given.wave:
        period_s = max(2, wave.period)
        peak_s = period_s // 2 if wave.peak is None else wave.peak
        points = ((period_s, amount(wave, "low")), (peak_s, amount(wave, "high")))
        return replace(load, shape="wave", points=points)

    return replace(load, points=_points_in_file(given, folder))


def _points_in_file(given: declared.Load, folder: Path | None) -> Points:
    if given.csv is None:
        return ()
    if folder is None:
        given.place.error("csv", "no file can be read here; give the figures as steps")
        return ()
    try:
        return read_csv(folder / given.csv, given.resource, given.place.findings.warnings)
    except BadInput as error:
        given.place.findings.errors += error.problems
        return ()


def declared_load(load: Load) -> declared.Load:
    """A load that came from a CSV is written as steps, so that the file stands by itself."""
    result = declared.Load(
        name=load.name, target=load.target, resource=load.resource, percent=load.percent
    )
    unit = MEMORY if load.resource == MEMORY else CPU
    points = [(at_s, format_amount(unit, amount)) for at_s, amount in load.points]

    match load.shape, points:
        case "ramp", [(start_s, first), (end_s, last)]:
            result.ramp = declared.Ramp(from_=first, to=last, start=start_s, over=end_s - start_s)
        case "wave", [(period_s, low), (peak_s, high)]:
            result.wave = declared.Wave(low=low, high=high, period=period_s, peak=peak_s)
        case "steps", [(0, constant)]:
            result.constant = constant
        case _:
            result.steps = tuple(declared.LoadStep(at=at_s, value=text) for at_s, text in points)
    return result
