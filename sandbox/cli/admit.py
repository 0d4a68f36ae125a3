"""`admit`: what admission does to manifests."""

import argparse
import difflib
from collections import Counter
from collections.abc import Iterator

from sandbox.admission.rules import DEFAULT_RULES
from sandbox.cli import admit_report as report
from sandbox.cli import options
from sandbox.cli.output import markdown, paint, print_json, print_lines, safe, tell, warn
from sandbox.documents.fields import Fields
from sandbox.documents.problems import Findings
from sandbox.documents.versions import own_kind
from sandbox.explain.admission import caveat_lines
from sandbox.explain.admitted_manifest import admitted_manifest
from sandbox.explain.cost.audit import MOST_DETAILED, Audit
from sandbox.explain.cost.bill import Terms
from sandbox.explain.lines import Line, Tone
from sandbox.kinds import Workload
from sandbox.kinds.read import (
    BULKY,
    Item,
    check_limits,
    read_documents,
    read_items,
    with_custom_workloads,
)
from sandbox.kinds.write import to_yaml
from sandbox.model.collector import collector_paused
from sandbox.scenario.prices import load_prices

_DIFF_TONES = {"+": Tone.GOOD, "-": Tone.BAD, "@": Tone.DIM}


def configure(parser: argparse.ArgumentParser) -> None:
    usual = Terms()
    options.add_files(parser, required=True)
    options.add_output(parser, "json", "yaml", "markdown")
    parser.add_argument("--diff", action="store_true", help="show the changes as a diff")
    parser.add_argument(
        "--all",
        action="store_true",
        help=f"details and advice for every workload, not only the worst {MOST_DETAILED}",
    )
    parser.add_argument(
        "--fail-on",
        choices=("denied", "mutated"),
        default="denied",
        help="the verdict that gives exit status 1",
    )
    parser.add_argument(
        "--replicas", type=options.number, metavar="N", help="bill every workload at this many pods"
    )
    parser.add_argument(
        "--hpa",
        choices=("min", "max"),
        default=usual.hpa,
        help="bill a workload with an HPA at this end of its range",
    )
    parser.add_argument(
        "--nodes",
        type=options.number,
        default=usual.nodes,
        metavar="N",
        help="bill a DaemonSet on this many nodes",
    )
    parser.add_argument(
        "--job-time",
        type=options.duration,
        default=usual.job_s,
        metavar="DURATION",
        help="how long a Job's pod runs",
    )
    parser.add_argument(
        "--cron-time",
        type=options.duration,
        default=usual.cron_s,
        metavar="DURATION",
        help="how long a CronJob's pod runs",
    )


def execute(args: argparse.Namespace) -> int:
    findings = Findings()
    prices = load_prices(args.prices, findings)
    terms = Terms(prices, args.nodes, args.job_time, args.cron_time, args.hpa, args.replicas)
    with collector_paused():
        verdicts = _admit(args, terms, findings)
    return int(bool(verdicts["denied"] or (args.fail_on == "mutated" and verdicts["mutated"])))


def _admit(args: argparse.Namespace, terms: Terms, findings: Findings) -> Counter[str]:
    """Everything that was read is freed on return, before the collector could walk it."""
    items, own_kinds = _read(args, findings)
    warn(findings.warnings)
    audit = Audit(items, args.rules or DEFAULT_RULES, terms, every=args.all)
    audit.skipped.update(own_kinds)
    _print(audit, args)
    return audit.verdicts()


def _read(args: argparse.Namespace, findings: Findings) -> tuple[list[Item], list[str]]:
    """The Kubernetes objects, and the kinds of the sandbox's own documents among them."""
    own_kinds = []
    printed_again = args.diff or args.output == "yaml"

    def kubernetes_documents() -> Iterator[Fields]:
        for document in read_documents(args.files, findings, () if printed_again else BULKY):
            if kind := own_kind(document):
                own_kinds.append(kind)
            else:
                yield document

    items = with_custom_workloads(read_items(kubernetes_documents()))
    if args.rules == "none":
        for item in items:
            if isinstance(item.object, Workload):
                check_limits(item.object, item.document)
    findings.check()
    return items, own_kinds


def _print(audit: Audit, args: argparse.Namespace) -> None:
    if args.output == "json" and not args.diff:
        print_json(audit.data())
        return
    today = [report.today(audit)] if args.rules is None and audit.workloads else []
    if args.diff:
        _tell_caveats(audit)
        _print_diff(audit)
        print_lines([Line(report.summary(audit), Tone.HEAD), *map(Line, today)])
    elif args.output == "yaml":
        _tell_caveats(audit)
        allowed = (entry for entry in audit.entries if not entry.result.violations)
        print(f"# {report.summary(audit)}")
        print(to_yaml(admitted_manifest(entry, audit.rules) for entry in allowed), end="")
        for line in today:
            print(f"# {line}")
    elif args.output == "markdown":
        print("\n\n".join([*report.markdown_report(audit), *map(markdown, today)]))
    else:
        print_lines([*report.text_report(audit), *map(Line, today)])


def _tell_caveats(audit: Audit) -> None:
    """What manifests cannot show."""
    for entry in audit.entries:
        ref = entry.item.object.ref
        for violation in entry.result.violations:
            tell(safe(f"denied: {report.place(entry, violation)}: {ref}: {violation.message}"))
        for line in caveat_lines(entry.result):
            tell(safe(f"warning: {ref}: {line.text}"))


def _print_diff(audit: Audit) -> None:
    for entry in audit.entries:
        if entry.result.violations or not any(step.changed for step in entry.result.steps):
            continue
        before = to_yaml([entry.item.document.data]).splitlines()
        after = to_yaml([admitted_manifest(entry, audit.rules)]).splitlines()
        ref = entry.item.object.ref
        for line in difflib.unified_diff(
            before, after, f"{ref} as written", f"{ref} under {audit.rules}", lineterm=""
        ):
            print(paint(safe(line), _DIFF_TONES.get(line[0], Tone.PLAIN)))
