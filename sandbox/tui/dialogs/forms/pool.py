"""The form for a node pool. What it does not show is kept as it was."""

import re
from itertools import count

from sandbox.catalog.machines import machine_named
from sandbox.commands import Command, SetPool
from sandbox.kinds import MOST_NODES
from sandbox.kinds.node import taints_data
from sandbox.kinds.pool import Pool
from sandbox.kubectl.words import parse_labels, whole_number
from sandbox.model.selectors import Taint, parse_taint
from sandbox.scenario.pools import pool_data, read_pool
from sandbox.simulation.simulation import Simulation
from sandbox.tui.dialogs.form import EditForm, Entry, FieldError, Values, parsed
from sandbox.tui.dialogs.forms.reading import Data, read_as

_OWN_SETTINGS = {
    "scale-down-utilization-threshold": "scale in below",
    "scale-down-unneeded-time": "scale in after",
}
# Every field in which a scenario can say what a pool's machines are.
_MACHINE_FIELDS = ("machine", "capacity", "allocatable", "autoscaling", "specifications", "zones")
_LEAST_NUMBER = -(2**31) + 1

_MACHINES_HELP = "for several machines: NAME [in ZONE,ZONE] [priority N] [off]; NAME …"
_MACHINE = re.compile(
    r"(?P<name>\S+)(?: in (?P<zones>\S+))?(?: priority (?P<priority>-?[0-9]{1,9}))?(?P<off> off)?"
)
_RULES_EXAMPLE = 'cpu above 70% add 1; at "0 8 * * *" add 3'
_RULE = re.compile(
    r'(?:(?P<resource>cpu|memory) above (?P<percent>[0-9]{1,3})%|at "(?P<schedule>.+)")'
    r" add (?P<add>[0-9]{1,5}|auto)"
)


class PoolForm(EditForm):
    def __init__(self, simulation: Simulation, pool: Pool | None) -> None:
        """Without a pool, it adds one."""
        self._simulation = simulation
        self._pool = pool
        if pool:
            heading = f"Edit pool {pool.name}"
            self._old: Data = pool_data(pool)
        else:
            heading = "Add a node pool"
            self._old = {"name": self._free_name(), "machine": "c7n.xlarge.4", "min": 0, "max": 5}
        self._old_machines = _words_of_machines(self._old)
        super().__init__(heading, [*self._size_entries(), *self._other_entries()])

    def _free_name(self) -> str:
        names = (f"pool{number}" for number in count(1))
        return next(name for name in names if name not in self._simulation.view.cluster.pools)

    def _size_entries(self) -> list[Entry]:
        old = self._old
        machines = Entry("machine", "machines", self._old_machines, help=_MACHINES_HELP)
        if not self._old_machines:
            machines = machines._replace(placeholder="as they are; y edits their size")
        zones = ", ".join(old.get("zones", ()))
        entries = [
            machines,
            Entry("zones", "zones", zones, placeholder="none, or as each machine says"),
            Entry("min", "minimum", str(old.get("min", 0))),
            Entry("max", "maximum", str(old.get("max", MOST_NODES))),
            Entry("priority", "priority", str(old.get("priority", 0))),
        ]
        if self._pool:
            return entries
        return [Entry("name", "name", old["name"]), *entries, Entry("nodes", "nodes now", "0")]

    def _other_entries(self) -> list[Entry]:
        labels = " ".join(f"{key}={value}" for key, value in self._old.get("labels", {}).items())
        taints = rules = ""
        if self._pool:
            taints = " ".join(map(str, self._pool.taints))
            rules = "; ".join(map(str, self._pool.rules))
        return [
            Entry("labels", "labels", labels, placeholder="none; e.g. disk=ssd"),
            Entry("taints", "taints", taints, placeholder="none; e.g. team=ml:NoSchedule"),
            *map(self._setting_entry, _OWN_SETTINGS),
            Entry("rules", "rules", rules, placeholder=f"none; e.g. {_RULES_EXAMPLE}"),
        ]

    def _setting_entry(self, name: str) -> Entry:
        own = self._old.get("settings", {}).get(name, "")
        inherited = self._simulation.view.state.autoscaler.text_of(name)
        return Entry(name, _OWN_SETTINGS[name], own, placeholder=f"the cluster's: {inherited}")

    def commands(self, values: Values) -> list[Command]:
        pool, _ = read_as(read_pool, self._data(values), values)
        commands: list[Command] = [self._simulation.revision_of(pool)]
        if self._pool:
            return commands
        if pool.name in self._simulation.view.cluster.pools:
            raise FieldError("name", "there is a pool of this name already")
        if nodes := parsed(values, "nodes", lambda text: whole_number(text, 0, pool.max)):
            commands.append(SetPool(pool.name, nodes=nodes))
        return commands

    def _data(self, values: Values) -> Data:
        """The pool as a scenario file would have it. A field that is None counts as left out."""
        data = dict(self._old)
        for key in ("min", "max", "priority"):
            data[key] = parsed(values, key, lambda text: whole_number(text, _LEAST_NUMBER))
        data["name"] = values.get("name", data["name"])
        data["rules"] = parsed(values, "rules", _rules)
        data["labels"] = dict(parsed(values, "labels", parse_labels))
        data["taints"] = taints_data(parsed(values, "taints", _taints))
        own_settings = {name: values[name] or None for name in _OWN_SETTINGS}
        data["settings"] = data.get("settings", {}) | own_settings
        if values["machine"] != self._old_machines:
            data |= dict.fromkeys(_MACHINE_FIELDS)
            data["specifications"] = parsed(values, "machine", _machines)
        data["zones"] = _words(values["zones"])
        return data


def _words(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _clauses(text: str) -> list[str]:
    return [clause.strip() for clause in text.split(";") if clause.strip()]


def _taints(text: str) -> list[Taint]:
    return [parse_taint(word) for word in _words(text)]


def _machines(text: str) -> list[Data]:
    if not _clauses(text):
        raise ValueError("name a machine, such as c7n.xlarge.4")
    return [_machine(clause) for clause in _clauses(text)]


def _machine(clause: str) -> Data:
    evenly_spaced = " ".join(clause.split())
    match = _MACHINE.fullmatch(re.sub(r" *, *", ",", evenly_spaced))
    if not match:
        raise ValueError(_MACHINES_HELP)
    machine_named(match["name"])  # raises, with the likely name
    specification: Data = {"machine": match["name"]}
    if match["zones"]:
        specification["zones"] = match["zones"].split(",")
    if match["priority"]:
        specification["priority"] = int(match["priority"])
    if match["off"]:
        specification["autoscaling"] = False
    return specification


def _words_of_machines(pool: Data) -> str:
    """Empty where a machine has a size of its own, which only YAML can say."""
    # A pool of one machine has that machine's fields among its own. Its zones and its priority are
    # the pool's, and have entries of their own.
    specifications = pool.get("specifications") or [pool | {"zones": None, "priority": 0}]
    if any("capacity" in specification for specification in specifications):
        return ""
    return "; ".join(map(_words_of_machine, specifications))


def _words_of_machine(specification: Data) -> str:
    words = [specification["machine"]]
    if zones := specification.get("zones"):
        words.append(f"in {','.join(zones)}")
    if priority := specification.get("priority"):
        words.append(f"priority {priority}")
    if "autoscaling" in specification:
        words.append("off")
    return " ".join(words)


def _rules(text: str) -> list[Data]:
    return [_rule(clause) for clause in _clauses(text)]


def _rule(clause: str) -> Data:
    match = _RULE.fullmatch(clause)
    if not match:
        raise ValueError(f"write: {_RULES_EXAMPLE}")
    add = "auto" if match["add"] == "auto" else int(match["add"])
    if match["schedule"]:
        return {"schedule": match["schedule"], "add": add}
    return {match["resource"]: int(match["percent"]), "add": add}
