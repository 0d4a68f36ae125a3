"""Flags that several commands share."""

import argparse
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from sandbox.admission.rules import RULE_SETS, valid_rules
from sandbox.cli.output import tell, warn
from sandbox.documents.problems import Findings
from sandbox.kinds import MOST_NODES
from sandbox.model.frozen import FrozenMap
from sandbox.model.times import parse_duration

if TYPE_CHECKING:
    from sandbox.scenario.scenario import Scenario

T = TypeVar("T")


def checked(parse: Callable[[str], T]) -> Callable[[str], T]:
    """Makes argparse show a ValueError's own words."""

    def convert(text: str) -> T:
        try:
            return parse(text)
        except ValueError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return convert


duration = checked(parse_duration)


@checked
def number(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", text):
        raise ValueError(f"{text!r} is not a whole number")
    return int(text)


@checked
def setting(text: str) -> tuple[str, str]:
    from sandbox.autoscalers.settings import check_setting

    name, equals, value = text.removeprefix("--").partition("=")
    if not equals:
        raise ValueError(f"{text!r} is not NAME=VALUE")
    try:
        check_setting(name, value)
    except ValueError as error:
        raise ValueError(str(error) if name in str(error) else f"{name}: {error}") from None
    return name, value


@checked
def _pool_limits(text: str) -> tuple[str, tuple[int, int]]:
    match = re.fullmatch(r"(.+)=([0-9]{1,5}):([0-9]{1,5})", text)
    if not match or not int(match[2]) <= int(match[3]) <= MOST_NODES:
        raise ValueError(f"{text!r} is not NAME=MIN:MAX, such as general=1:10")
    return match[1], (int(match[2]), int(match[3]))


def add_files(parser: argparse.ArgumentParser, required: bool = False) -> None:
    help_text = (
        "manifests or a cluster dump: a file, a folder, or - for standard input; may be repeated"
    )
    parser.add_argument(
        "-f",
        "--filename",
        dest="files",
        action="append",
        default=[],
        metavar="PATH",
        required=required,
        help=help_text,
    )
    parser.add_argument(
        "--rules",
        type=checked(valid_rules),
        metavar="NAME",
        help=f"the admission rule set: {', '.join(RULE_SETS)}",
    )
    parser.add_argument(
        "--prices", metavar="FILE", help="prices to use in place of the list prices"
    )


def add_output(parser: argparse.ArgumentParser, *formats: str) -> None:
    parser.add_argument(
        "-o",
        "--output",
        choices=("text", *formats),
        default="text",
        help="the format of the result",
    )


def add_length(parser: argparse.ArgumentParser, default: str) -> None:
    help_text = f"how long to run; by default {default}"
    parser.add_argument("--for", dest="length", type=duration, metavar="DURATION", help=help_text)


def add_cluster(parser: argparse.ArgumentParser, with_settings: bool = True) -> None:
    from sandbox.autoscalers.profiles import PROFILES, valid_profile

    add_files(parser)
    parser.add_argument(
        "--profile",
        type=checked(valid_profile),
        metavar="NAME",
        help=f"the autoscaler: {', '.join(PROFILES)}",
    )
    if with_settings:
        parser.add_argument(
            "--set",
            type=setting,
            action="append",
            default=[],
            metavar="NAME=VALUE",
            help="an autoscaler setting; may be repeated",
        )
    parser.add_argument(
        "--pool",
        type=_pool_limits,
        action="append",
        default=[],
        metavar="NAME=MIN:MAX",
        help="a pool's limits; may be repeated",
    )
    parser.add_argument(
        "--pool-label", default="", metavar="KEY", help="the node label that names a node's pool"
    )
    parser.add_argument(
        "--anonymize", action="store_true", help="rename everything, without changing a verdict"
    )


def load_scenario(args: argparse.Namespace, name: str | None, quiet: bool = False) -> "Scenario":
    """Loads by the shared flags, and tells the warnings and, unless quiet, the assumptions."""
    from sandbox.scenario.load import Options, load
    from sandbox.scenario.prices import load_prices

    findings = Findings()
    options = Options(
        args.rules,
        args.profile,
        FrozenMap(args.set),
        args.pool_label,
        FrozenMap(args.pool),
        load_prices(args.prices, findings) if args.prices else None,
        lambda objects: tell(f"read {objects:,} objects…"),
    )
    scenario = load(name, args.files, options)
    warn([*findings.warnings, *scenario.warnings])
    if args.anonymize:
        from sandbox.scenario.dumps.anonymize import anonymized

        if scenario.setup.timeline or scenario.expectations or scenario.companions:
            tell("warning: --anonymize leaves out the timeline, the expectations and saved edits")
        scenario, args.renamer = anonymized(scenario)
    for note in () if quiet else scenario.assumptions:
        tell(f"assumed: {note}")
    return scenario
