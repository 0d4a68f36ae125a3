"""From kubectl's words, and a few of the sandbox's own, to commands. Every mistake is a ValueError."""

import json
import re
import shlex
from collections.abc import Callable

from sandbox import commands
from sandbox.admission.rules import valid_rules
from sandbox.autoscalers.profiles import valid_profile
from sandbox.autoscalers.settings import SETTINGS, check_setting
from sandbox.commands import Command, Fault
from sandbox.documents.fields import MOST_INT32, label_fault, valid_name
from sandbox.engine.faults import check_fault
from sandbox.kinds import (
    KINDS,
    MOST_NODES,
    MOST_PODS,
    Budget,
    Hpa,
    Metric,
    PriorityClass,
    Ref,
    Workload,
)
from sandbox.kinds.read_workload import parse_portion
from sandbox.model import keys
from sandbox.model.frozen import FrozenMap, Labels
from sandbox.model.pod import Amounts, Container, PodSpec, Template
from sandbox.model.quantity import CPU, MEMORY, STORAGE, parse_amount
from sandbox.model.selectors import Selector, Taint, parse_taint
from sandbox.model.text import hint
from sandbox.model.times import parse_duration, parse_moment

_SHORT = {
    "-n": "namespace",
    "-c": "containers",
    "-p": "patch",
    "-l": "selector",
    "-f": "filename",
    "-o": "output",
    "-A": "all-namespaces",
}
_SWITCHES = (
    "force",
    "recreate",
    "overwrite",
    "ignore-daemonsets",
    "delete-emptydir-data",
    "all-namespaces",
    "all",
)


def whole_number(text: str, least: int = 0, most: int = MOST_INT32) -> int:
    if not re.fullmatch(r"-?[0-9]{1,12}", text.strip()):
        raise ValueError(f"{text!r} is not a whole number")
    if not least <= int(text) <= most:
        raise ValueError(f"{text} is not between {least:,} and {most:,}")
    return int(text)


def parse_labels(text: str) -> Labels:
    labels = {}
    for pair in text.replace(",", " ").split():
        key, equals, value = pair.partition("=")
        if fault := label_fault(key, value) if equals else f"{pair!r} is not key=value":
            raise ValueError(fault)
        labels[key] = value
    return FrozenMap(labels)


class Words:
    """A command line, taken apart. What a verb does not take is an error."""

    def __init__(self, line: str) -> None:
        tokens = shlex.split(line)
        if tokens[:1] in (["kubectl"], ["k"]):
            del tokens[0]
        self.arguments: list[str] = []
        self.flags: dict[str, str] = {}
        while tokens:
            token = tokens.pop(0)
            head, equals, value = token.partition("=")
            if head not in _SHORT and not head.startswith("--"):
                self.arguments.append(token)
                continue
            name = _SHORT.get(head, head[2:])
            if not equals and name not in _SWITCHES and not tokens:
                raise ValueError(f"{head} needs a value")
            self.flags[name] = value if equals else "true" if name in _SWITCHES else tokens.pop(0)
        self.verb = self.arguments.pop(0) if self.arguments else ""
        self.namespace = valid_name(self.flags.pop("namespace", "default"))

    def next(self, what: str) -> str:
        if not self.arguments:
            raise ValueError(f"{self.verb} needs {what}; write: {USAGE.get(self.verb, self.verb)}")
        return self.arguments.pop(0)

    def rest(self, what: str) -> list[str]:
        found, self.arguments = [self.next(what), *self.arguments], []
        return found

    def ref(self) -> Ref:
        first = self.next("an object")
        if "/" not in first and not any(
            first.lower().startswith((kind.lower(), short)) for kind, (_, short) in KINDS.items()
        ):
            raise ValueError(
                f"{first!r} is not a kind; write KIND/NAME, such as deployment/{first}"
            )
        return Ref.parse(
            first if "/" in first else f"{first}/{self.next('a name')}", self.namespace
        )

    def node(self) -> str:
        first = self.next("a node")
        return (
            self.next("a node")
            if first in ("node", "nodes", "no") and self.arguments
            else first.rpartition("/")[2]
        )

    def text(self, flag: str, default: str = "") -> str:
        return self.flags.pop(flag, default)

    def switch(self, flag: str) -> bool:
        return self.text(flag, "false") != "false"

    def number(self, flag: str, least: int = 0, most: int = MOST_PODS) -> int | None:
        try:
            return whole_number(self.text(flag), least, most) if flag in self.flags else None
        except ValueError as error:
            raise ValueError(f"--{flag}: {error}") from None

    def needed(self, flag: str, least: int = 0, most: int = MOST_PODS) -> int:
        number = self.number(flag, least, most)
        if number is None:
            raise ValueError(f"{self.verb} needs --{flag}")
        return number

    def amounts(self, flag: str) -> Amounts:
        pairs = [pair.partition("=") for pair in self.text(flag).split(",") if pair]
        for name, _, _ in pairs:
            if name not in (CPU, MEMORY, STORAGE) and "/" not in name:
                raise ValueError(f"unknown resource {name!r}; {hint(name, (CPU, MEMORY, STORAGE))}")
        return FrozenMap({name: parse_amount(name, text) for name, _, text in pairs})

    def finish(self) -> None:
        if self.flags or self.arguments:
            extra = f"--{next(iter(self.flags))}" if self.flags else repr(self.arguments[0])
            raise ValueError(
                f"{self.verb} does not take {extra} here; write: {USAGE.get(self.verb, self.verb)}"
            )


def _template(words: Words, name: str, labels: Labels) -> Template:
    container = Container(
        name.replace(".", "-"),
        words.text("image") or "app",
        words.amounts("requests"),
        words.amounts("limits"),
    )
    return Template(PodSpec((container,)), labels)


def _run(words: Words) -> list[Command]:
    name = valid_name(words.next("a name"))
    labels = parse_labels(words.text("labels", f"run={name}"))
    return [
        commands.Apply(Workload(Ref("Pod", words.namespace, name), _template(words, name, labels)))
    ]


def _create(words: Words) -> list[Command]:
    ref = words.ref()
    valid_name(ref.name)
    if ref.kind == "PodDisruptionBudget":
        least, most = (
            parse_portion(text) if (text := words.text(flag)) else None
            for flag in ("min-available", "max-unavailable")
        )
        if (least is None) == (most is None) or "selector" not in words.flags:
            raise ValueError(
                "a budget needs --selector, and one of --min-available and --max-unavailable"
            )
        return [
            commands.Apply(
                Budget(ref, Selector.of(parse_labels(words.text("selector"))), least, most)
            )
        ]
    if ref.kind == "PriorityClass":
        return [commands.Apply(PriorityClass(ref, words.needed("value", -MOST_INT32, 10**9)))]
    if ref.kind not in ("Deployment", "Job"):
        raise ValueError(
            "create makes a deployment, a job, a pdb or a priorityclass; use apply -f for the rest"
        )
    labels, replicas = parse_labels(f"app={ref.name}"), words.number("replicas")
    selector = Selector.of(labels) if ref.kind == "Deployment" else None
    return [
        commands.Apply(
            Workload(
                ref,
                _template(words, ref.name, labels),
                1 if replicas is None else replicas,
                selector,
            )
        )
    ]


def parse_setting(pair: str, pool: str = "") -> commands.SetSetting:
    name, equals, value = pair.removeprefix("--").partition("=")
    if not equals:
        raise ValueError(f"{pair!r} is not NAME=VALUE")
    check_setting(name, value or (SETTINGS[name].default if name in SETTINGS else ""), bool(pool))
    return commands.SetSetting(name, value or None, pool)


def _set(words: Words) -> list[Command]:
    if words.arguments[:1] != ["resources"]:
        pool = words.text("pool")
        return [
            parse_setting(pair, pool) for pair in words.rest("NAME=VALUE, or the word resources")
        ]
    words.next("resources")
    command = commands.SetResources(
        words.ref(), words.amounts("requests"), words.amounts("limits"), words.text("containers")
    )
    if not (command.requests or command.limits):
        raise ValueError("set resources needs --requests or --limits")
    for name, amount in command.requests.items():
        if "/" in name and command.limits.get(name) != amount:
            raise ValueError(f"{name} needs a limit equal to its request")
    return [command]


def _autoscale(words: Words) -> list[Command]:
    target, least = words.ref(), words.number("min", 1) or 1
    percent = whole_number((words.text("cpu-percent") or words.text("cpu", "80")).rstrip("%"), 1)
    hpa = Hpa(
        target._replace(kind="HorizontalPodAutoscaler"),
        target,
        least,
        words.needed("max", least),
        (Metric(CPU, "Utilization", percent),),
    )
    return [commands.Apply(hpa)]


def _mark(words: Words) -> list[Command]:
    ref, changes = words.ref(), dict[str, str | None]()
    words.switch("overwrite")
    for pair in words.rest("key=value, or key- to remove one"):
        key, equals, value = pair.partition("=")
        if not equals and key.endswith("-"):
            changes[key[:-1]] = None
        elif words.verb == "label" or not equals:
            changes |= parse_labels(pair)
        else:
            if key == keys.RUN_FOR:
                parse_duration(value)
            changes[key] = value
    return [
        commands.Mark(ref, "labels" if words.verb == "label" else "annotations", FrozenMap(changes))
    ]


def _patch(words: Words) -> list[Command]:
    ref, patch = words.ref(), words.text("patch")
    kind = words.text("type", "strategic")
    if kind not in ("merge", "strategic"):
        raise ValueError("only --type=strategic and --type=merge are understood")
    try:
        if isinstance(json.loads(patch), dict):
            return [commands.Patch(ref, patch, kind == "strategic")]
    except (ValueError, RecursionError):
        pass
    raise ValueError("""patch needs -p and a JSON object, such as '{"spec":{"replicas":3}}'""")


def _taint(words: Words) -> list[Command]:
    node, given = words.node(), words.rest("a taint")
    words.switch("overwrite")
    removed = (re.fullmatch(r"([^=:]*)[^:]*:?(.*)-", text) for text in given)
    add = tuple(parse_taint(text) for text in given if not text.endswith("-"))
    return [
        commands.SetTaints(
            node, add, tuple(Taint(match[1], "", match[2]) for match in removed if match)
        )
    ]


def _drain(words: Words) -> list[Command]:
    words.switch("ignore-daemonsets")
    words.switch("delete-emptydir-data")
    return [commands.Drain(words.node(), words.switch("force"))]


def _delete(words: Words) -> list[Command]:
    if "all" in words.flags or "selector" in words.flags:
        raise ValueError(
            "delete takes names here, not --all or a selector; write: delete pod NAME NAME…"
        )
    first = words.ref()
    others = words.rest("") if words.arguments else []
    refs = [
        Ref.parse(word, words.namespace) if "/" in word else first._replace(name=word)
        for word in others
    ]
    return [commands.Delete(ref) for ref in (first, *refs)]


def _pool(words: Words) -> list[Command]:
    least, most, nodes = (words.number(flag, most=MOST_NODES) for flag in ("min", "max", "nodes"))
    return [
        commands.SetPool(
            words.next("a pool"),
            least,
            most,
            words.number("priority", -MOST_INT32, MOST_INT32),
            nodes,
        )
    ]


def _fault(words: Words) -> Fault:
    until = words.text("until")
    pool, node, zone, machine = map(words.text, ("pool", "node", "zone", "machine"))
    fault = Fault(
        words.next("a kind"), pool, node, zone, machine, parse_moment(until) if until else None
    )
    check_fault(fault)
    return fault


_VERBS: dict[str, tuple[str, Callable[[Words], list[Command]]]] = {
    "run": ("run NAME [--requests=cpu=1,memory=2Gi]", _run),
    "create": ("create deployment NAME [--replicas=N] [--requests=cpu=1,memory=2Gi]", _create),
    "scale": (
        "scale deployment/NAME --replicas=N",
        lambda w: [commands.Scale(w.ref(), w.needed("replicas"))],
    ),
    "set": (
        "set resources deployment/NAME --requests=cpu=1 | set SETTING=VALUE [--pool=NAME]",
        _set,
    ),
    "autoscale": ("autoscale deployment/NAME --max=N [--min=N] [--cpu-percent=N]", _autoscale),
    "delete": ("delete KIND/NAME", _delete),
    "label": ("label KIND/NAME key=value key-", _mark),
    "annotate": ("annotate KIND/NAME key=value key-", _mark),
    "patch": ("patch KIND/NAME -p JSON", _patch),
    "taint": ("taint node NAME key=value:NoSchedule key-", _taint),
    "cordon": ("cordon NODE", lambda w: [commands.Cordon(w.node())]),
    "uncordon": ("uncordon NODE", lambda w: [commands.Cordon(w.node(), False)]),
    "drain": ("drain NODE [--force]", _drain),
    "finish": ("finish pod/NAME", lambda w: [commands.Finish(w.ref())]),
    "pool": ("pool NAME [--min=N] [--max=N] [--priority=N] [--nodes=N]", _pool),
    "rules": (
        "rules NAME [--recreate]",
        lambda w: [commands.SetRules(valid_rules(w.next("a name")), w.switch("recreate"))],
    ),
    "profile": ("profile NAME", lambda w: [commands.SetProfile(valid_profile(w.next("a name")))]),
    "load": (
        "load NAME 150%",
        lambda w: [
            commands.Dial(
                w.next("a load"), whole_number(w.next("a percentage").rstrip("%"), 0, 100_000)
            )
        ],
    ),
    "fault": (
        "fault KIND [--pool=NAME] [--node=NAME] [--zone=NAME] [--machine=NAME] [--until=12m]",
        lambda w: [_fault(w)],
    ),
    "recover": (
        "recover KIND [--pool=NAME] [--node=NAME] [--zone=NAME]",
        lambda w: [commands.Recover(_fault(w))],
    ),
}
USAGE = {verb: usage for verb, (usage, _) in _VERBS.items()}


def parse(line: str) -> list[Command]:
    words = Words(line)
    if words.verb not in _VERBS:
        raise ValueError(f"unknown command {words.verb!r}; {hint(words.verb, _VERBS)}")
    found = _VERBS[words.verb][1](words)
    words.finish()
    return found
