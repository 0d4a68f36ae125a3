"""`admit`: what admission does to manifests."""

import argparse
import difflib
from collections.abc import Iterator

from sandbox.admission.result import Violation
from sandbox.admission.rules import DEFAULT_RULES, RULE_SETS, TODAYS_RULES
from sandbox.cli import options
from sandbox.cli.output import markdown, markdown_table, paint, print_json, print_lines, tell, warn
from sandbox.explain import admission
from sandbox.explain.admitted_manifest import admitted_manifest
from sandbox.explain.audit import Audit, Entry
from sandbox.explain.bill import Terms
from sandbox.explain.lines import Line, Tone, table
from sandbox.manifests.problems import Findings
from sandbox.manifests.read import check_limits, collector_paused, read_documents, read_items
from sandbox.manifests.versions import own_kind
from sandbox.manifests.write import to_yaml
from sandbox.model.objects import Workload
from sandbox.model.text import count, listing, money, printable
from sandbox.scenario.prices import load_prices

_MONEY_COLUMNS = (2, 3, 4)


def configure(parser: argparse.ArgumentParser) -> None:
    usual = Terms()
    options.add_files(parser, required=True)
    options.add_output(parser, "json", "yaml", "markdown")
    parser.add_argument("--diff", action="store_true", help="show the changes as a diff")
    parser.add_argument(
        "--fail-on", choices=("denied", "mutated"), default="denied", help="the verdict that gives exit status 1"
    )
    parser.add_argument("--replicas", type=options.number, metavar="N", help="bill every workload at this many pods")
    parser.add_argument(
        "--hpa", choices=("min", "max"), default=usual.hpa, help="bill a workload with an HPA at this end of its range"
    )
    parser.add_argument(
        "--nodes", type=options.number, default=usual.nodes, metavar="N", help="bill a DaemonSet on this many nodes"
    )
    parser.add_argument(
        "--job-time", type=options.duration, default=usual.job_s, metavar="DURATION", help="how long a Job's pod runs"
    )
    parser.add_argument(
        "--cron-time",
        type=options.duration,
        default=usual.cron_s,
        metavar="DURATION",
        help="how long a CronJob's pod runs",
    )


def execute(args: argparse.Namespace) -> int:
    rules = args.rules or DEFAULT_RULES
    terms = Terms(load_prices(args.prices), args.nodes, args.job_time, args.cron_time, args.hpa, args.replicas)
    findings = Findings()
    with collector_paused():
        items = read_items(document for document in read_documents(args.files, findings) if not own_kind(document))
        for item in items if rules == "none" else ():
            if isinstance(item.object, Workload):
                check_limits(item.object, item.document)
        findings.check()
        warn(findings.warnings)
        audit = Audit(items, rules, terms)
        _print(audit, args)
    verdicts = audit.verdicts()
    return int(bool(verdicts["denied"] or (args.fail_on == "mutated" and verdicts["mutated"])))


def _print(audit: Audit, args: argparse.Namespace) -> None:
    today = [_today(audit)] if args.rules is None and audit.workloads else []
    if args.diff or args.output == "yaml":
        for entry in audit.entries:
            for violation in entry.result.violations:
                tell(f"denied: {_place(entry, violation)}: {entry.item.object.ref}: {violation.message}")
        if args.diff:
            _print_diff(audit)
        else:
            allowed = (entry for entry in audit.entries if not entry.result.violations)
            print(
                f"# Admitted under {audit.rules}\n"
                + to_yaml(admitted_manifest(entry, audit.rules) for entry in allowed),
                end="",
            )
    elif args.output == "json":
        print_json(audit.data())
    elif args.output == "markdown":
        print("\n\n".join([*_markdown(audit), *map(markdown, today)]))
    else:
        print_lines([*_text(audit), *map(Line, today)])


def _today(audit: Audit) -> str:
    return f"Today's rules would treat {audit.different_today()} of {count(len(audit.workloads), 'workload')} differently: try --rules {TODAYS_RULES}."


def _place(entry: Entry, violation: Violation) -> str:
    field, line = entry.place(violation)
    return f"{entry.item.document.file}:{line} {field}"


def _print_diff(audit: Audit) -> None:
    tones = {"+": Tone.GOOD, "-": Tone.BAD, "@": Tone.DIM}
    for entry in audit.entries:
        before, after = (
            to_yaml([data]).splitlines() for data in (entry.item.document.data, admitted_manifest(entry, audit.rules))
        )
        name = entry.item.object.ref
        for line in (
            ()
            if entry.result.violations
            else difflib.unified_diff(before, after, f"{name} as written", f"{name} under {audit.rules}", lineterm="")
        ):
            print(paint(printable(line), tones.get(line[0], Tone.PLAIN)))


def _summary(audit: Audit) -> str:
    verdicts = [entry.result.verdict for entry in audit.workloads]
    counts = [f"{verdicts.count(verdict)} {verdict}" for verdict in ("denied", "mutated", "unchanged")]
    text = f"{count(len(verdicts), 'workload')} under {audit.rules}: {', '.join(counts)}"
    if unknown := sum(bool(entry.result.not_modelled) for entry in audit.workloads):
        text += f"; {unknown} partly not modelled"
    if audit.others:
        text += f"; {count(len(audit.others), 'other object')} changed or denied"
    skipped = listing([f"{number} {kind}" for kind, number in audit.skipped.most_common()], 20)
    return f"{text}." + f" Nothing to change in {skipped}." * bool(skipped)


def _bill_rows(audit: Audit) -> list[list[str]]:
    rows = [
        [
            f"{entry.item.object.ref}{' *' * cost.stand_in}",
            cost.basis + ", once" * cost.once,
            money(cost.written),
            money(cost.admitted),
            money(cost.added),
        ]
        for entry, cost in audit.billed()
    ]
    for name, total in (("total a month", audit.total()), ("total for Jobs, once", audit.total(once=True))):
        if total.pod_hours:
            rows.append([name, "", money(total.written), money(total.admitted), money(total.added)])
    return [["workload", "billed as", "as written", "as admitted", "added"], *rows] if rows else []


def _terms(audit: Audit) -> str:
    stand_in = " * No pod price is known for this class; general-purpose rates stand in."
    return f"Assumed: {audit.terms.in_words()}" + stand_in * any(cost.stand_in for _, cost in audit.billed())


def _text(audit: Audit) -> Iterator[Line]:
    readings: dict[str, None] = {}
    for entry in sorted(audit.workloads + audit.others, key=lambda entry: bool(entry.result.violations)):
        result, document = entry.result, entry.item.document
        yield Line(f"{entry.item.object.ref}  {result.verdict}  {document.file}:{document.line}", Tone.HEAD)
        lines = [
            line
            for violation in result.violations
            for line in admission.violation_lines(violation, _place(entry, violation))
        ]
        if result.verdict == "mutated":
            lines += admission.size_lines(entry.workload, result) if entry.workload else []
            lines += admission.step_lines(result, audit.rules, every=False)
            readings |= dict.fromkeys(admission.readings(result, audit.rules))
        lines += admission.caveat_lines(result) + [Line(f"→ {advice.text}") for advice in audit.advice(entry)]
        yield from (line._replace(indent=line.indent + 1) for line in lines)
        yield Line("")
    if rows := _bill_rows(audit):
        head, *body = table(rows, _MONEY_COLUMNS)
        yield from (Line(head, Tone.HEAD), *map(Line, body), Line(""), Line(_terms(audit), Tone.DIM))
    if RULE_SETS[audit.rules].era and audit.workloads:
        routine = dict.fromkeys(
            f"{step.rule} {step.text}" for entry in audit.workloads for step in entry.result.steps if step.routine
        )
        yield Line(
            "Steps are documented by Google unless marked." + f" Pods also get: {'; '.join(routine)}." * bool(routine),
            Tone.DIM,
        )
    yield from (Line(reading, Tone.DIM) for reading in readings)
    yield Line(_summary(audit), Tone.HEAD)


def _markdown(audit: Audit) -> Iterator[str]:
    yield f"## Autopilot admission\n\n{markdown(_summary(audit))}"
    denials = [
        [
            str(entry.item.object.ref),
            admission.marked(v.constraint, v.mark, always=True),
            v.message,
            _place(entry, v),
            v.mend,
        ]
        for entry in audit.entries
        for v in entry.result.violations
    ]
    if denials:
        yield "### Denied\n\n" + markdown_table([["object", "constraint", "why", "where", "mend"], *denials])
    changes = [
        [
            str(entry.item.object.ref),
            *admission.size_rows(entry.workload, entry.result)[-1][1:],
            "; ".join(advice.text for advice in audit.advice(entry)),
        ]
        for entry in audit.workloads
        if entry.workload and entry.result.verdict == "mutated"
    ]
    if changes:
        yield "### Changed\n\n" + markdown_table([["workload", "cpu", "memory", "storage", "advice"], *changes])
    notes = [(entry, line.text) for entry in audit.entries for line in admission.caveat_lines(entry.result)]
    notes += [(entry, step.text) for entry in audit.others for step in entry.result.steps]
    if notes:
        yield "### Notes\n\n" + "\n".join(f"- {markdown(f'{entry.item.object.ref}: {text}')}" for entry, text in notes)
    if rows := _bill_rows(audit):
        yield f"### Cost\n\n{markdown_table(rows, _MONEY_COLUMNS)}\n\n{markdown(_terms(audit))}"
