"""The sizes that each rule set allows."""

from sandbox.admission.rules import RULE_SETS
from sandbox.model.quantity import CPU, MEMORY, STORAGE, show
from tests.manual import markdown_table


def size(value):
    return f"{show(CPU, value.cpu_milli)}, {show(MEMORY, value.memory_bytes)}" if value else "none"


def _row(rules, envelope):
    ratio = " to ".join(dict.fromkeys(f"{float(end):g}" for end in envelope.gib_per_cpu or ()))
    return [
        f"`{rules.name}`",
        envelope.name,
        size(envelope.default),
        size(envelope.minimum),
        size(envelope.maximum) if envelope.maximum else "by machine",
        ratio or "any",
        show(CPU, envelope.cpu_step_milli) if envelope.cpu_step_milli > 1 else "none",
        f"{show(STORAGE, envelope.default_storage)}, {show(STORAGE, envelope.most_storage)}",
        "yes" if envelope.bursts else "no",
    ]


def text():
    head = [
        "Rule set",
        "Pod",
        "Default",
        "Minimum",
        "Maximum",
        "GiB a vCPU",
        "CPU step",
        "Storage",
        "Bursts",
    ]
    rows = [
        _row(rules, envelope)
        for rules in RULE_SETS.values()
        if rules.era
        for envelope in (rules.general, rules.anti_affinity, rules.daemon, *rules.classes.values())
        if envelope
    ]
    return markdown_table(head, rows)
