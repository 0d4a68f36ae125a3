"""The CPU that each workload's Ready pods can give, against the load on it.

A pod can serve its request, and a part of what nobody has requested on its node, up to its limit.
The node's pods that are under a load get equal parts, and what a limit leaves goes to the others.

Nothing is done each second. A workload's supply holds until its pods or its loads change, and the
span that ends then is summed in one go. So the totals do not depend on which seconds were skipped.
"""

import copy
from collections.abc import Iterable

from sandbox.cluster.cluster import Cluster
from sandbox.engine.service import demand
from sandbox.kinds import Load, Ref
from sandbox.model.quantity import CPU
from sandbox.model.value import Value

MOST_SHORTAGES = 4000  # beyond this the smaller half leaves the charts, though not the totals
_LOOK_AHEAD_S = 1800


class Served(Value):
    """Each is in millicore-seconds."""

    load: int = 0
    unserved: int = 0
    unused: int = 0  # requested by Ready pods, and above the load

    def plus(self, other: "Served") -> "Served":
        return Served(
            self.load + other.load, self.unserved + other.unserved, self.unused + other.unused
        )

    @property
    def unserved_percent(self) -> float:
        if not self.load:
            return 0.0
        return 100 * self.unserved / self.load


class Supply(Value):
    loads: tuple[Load, ...] = ()
    requested: int = 0  # millicores; so much is assured
    bursting_on: tuple[str, ...] = ()  # the node of each pod that may use more
    headrooms: tuple[int, ...] = ()  # and how much more, by its limit


class Shortage(Value):
    """A span in which some of a workload's load was not served."""

    workload: Ref
    from_s: int
    to_s: int
    loads: tuple[Load, ...]
    capacity: int
    unserved: int

    @property
    def deepest(self) -> int:
        """The most millicores that went unserved at once."""
        return demand.highest(self.loads, self.from_s, self.to_s) - self.capacity

    def at(self, now_s: int) -> int:
        return max(0, sum(load.at(now_s) for load in self.loads) - self.capacity)


class _Account(Value):
    supply: Supply = Supply()
    since_s: int = 0
    # Until then the load is within what is assured, whatever neighbours do.
    assured_until_s: int = 0
    before: Served = Served()


_NO_ACCOUNT = _Account()


class Supplies:
    def __init__(self) -> None:
        self._loads: dict[Ref, tuple[Load, ...]] = {}  # of CPU, by target
        self._targets: dict[str, Ref] = {}  # by the load's name
        self._accounts: dict[Ref, _Account] = {}
        self._shares: dict[str, int] = {}  # by node: the most that one pod may add there
        self._shortages: list[Shortage] = []

    def copy(self) -> "Supplies":
        other = copy.copy(self)
        for name, value in vars(self).items():
            setattr(other, name, value.copy())
        return other

    def __contains__(self, workload: Ref) -> bool:
        return workload in self._loads

    # Recording

    def set_load(self, name: str, load: Load | None) -> list[Ref]:
        """Returns the workloads that `observe` must now look at."""
        changed = []
        if target := self._targets.pop(name, None):
            self._loads[target] = tuple(each for each in self._loads[target] if each.name != name)
            changed.append(target)
        if load and load.resource == CPU:
            self._targets[name] = load.target
            self._loads[load.target] = (*self._loads.get(load.target, ()), load)
            changed.append(load.target)
        return changed

    def observe(
        self, cluster: Cluster, now_s: int, workloads: Iterable[Ref], nodes: Iterable[str]
    ) -> None:
        """Those workloads, and the pods on those nodes, may have changed."""
        if not self._loads:
            return
        to_share = dict.fromkeys(nodes)
        for ref in filter(self._loads.__contains__, workloads):
            account = self._accounts.get(ref, _NO_ACCOUNT)
            supply = self._supply(cluster, ref, now_s)
            if supply == account.supply:
                continue
            self._turn(ref, supply, now_s)
            old, new = account.supply.bursting_on, supply.bursting_on
            to_share.update(dict.fromkeys(_changed_nodes(old, new)))
        for name in to_share:
            self._share_out(cluster, name, now_s)

    def _supply(self, cluster: Cluster, ref: Ref, now_s: int) -> Supply:
        loads = self._loads[ref]
        if not loads:
            return Supply()
        requested = 0
        bursting_on = []
        headrooms = []
        for pod in cluster.pods_of(ref):
            if not cluster.healthy(pod, now_s):
                continue
            requested += pod.shape.request.cpu_milli
            if headroom := pod.shape.cpu_headroom_milli:
                bursting_on.append(pod.node)
                headrooms.append(headroom)
        return Supply(loads, requested, tuple(bursting_on), tuple(headrooms))

    def _share_out(self, cluster: Cluster, name: str, now_s: int) -> None:
        node = cluster.layout.states.get(name)
        if not node:
            self._shares.pop(name, None)
            return
        headrooms = []
        unassured: dict[Ref, Supply] = {}  # their spans end if the share changes
        for pod in node.pods.values():
            subject = pod.subject
            account = self._accounts.get(subject)
            if not (account and account.supply.bursting_on and pod.running(now_s)):
                continue
            if headroom := pod.shape.cpu_headroom_milli:
                headrooms.append(headroom)
                if account.assured_until_s < now_s:
                    unassured[subject] = account.supply

        spare = max(0, node.node.allocatable.cpu_milli - node.cpu)
        share = _fair_share(spare, headrooms)
        if share == self._shares.get(name, 0):
            return
        for ref, supply in unassured.items():
            self._turn(ref, supply, now_s)
        self._shares[name] = share

    def _turn(self, ref: Ref, supply: Supply, now_s: int) -> None:
        """Sums the span that ends now, and begins the next."""
        account = self._accounts.get(ref, _NO_ACCOUNT)
        served = self._since(account, now_s)
        if served.unserved:
            self._shortages.append(self._shortage(ref, account, now_s, served.unserved))
        if len(self._shortages) > MOST_SHORTAGES:
            self._shortages.sort(key=lambda shortage: -shortage.unserved)
            del self._shortages[MOST_SHORTAGES // 2 :]

        assured_until_s = now_s
        _, highest = demand.bounds(supply.loads, now_s, now_s + _LOOK_AHEAD_S)
        if highest <= supply.requested:
            assured_until_s += _LOOK_AHEAD_S
        self._accounts[ref] = _Account(supply, now_s, assured_until_s, account.before.plus(served))

    def _since(self, account: _Account, now_s: int) -> Served:
        supply, since_s = account.supply, account.since_s
        if now_s == since_s:
            return Served()
        load = demand.total(supply.loads, since_s, now_s)
        # While the load is assured, all of it is within the requests.
        above_requests = demand.excess(
            supply.loads, supply.requested, account.assured_until_s, now_s
        )
        unserved = 0
        if above_requests:
            capacity = self._capacity(supply)
            unserved = demand.excess(supply.loads, capacity, account.assured_until_s, now_s)
        within_requests = load - above_requests
        return Served(
            load, unserved, max(0, supply.requested * (now_s - since_s) - within_requests)
        )

    def _capacity(self, supply: Supply) -> int:
        shares = [self._shares.get(name, 0) for name in supply.bursting_on]
        return supply.requested + sum(map(min, shares, supply.headrooms))

    def _shortage(self, ref: Ref, account: _Account, now_s: int, unserved: int) -> Shortage:
        supply = account.supply
        capacity = self._capacity(supply)
        return Shortage(ref, account.assured_until_s, now_s, supply.loads, capacity, unserved)

    # Reading

    def served(self, now_s: int) -> dict[Ref, Served]:
        """From the start, for each workload that has had a CPU load."""
        return {
            ref: account.before.plus(self._since(account, now_s))
            for ref, account in self._accounts.items()
        }

    def present(self, now_s: int) -> dict[Ref, tuple[int, int]]:
        """Each workload's load in this second, and what its pods can serve, in millicores."""
        supplies = {ref: account.supply for ref, account in self._accounts.items()}
        return {
            ref: (sum(load.at(now_s) for load in supply.loads), self._capacity(supply))
            for ref, supply in supplies.items()
            if supply.loads
        }

    def shortages(self, now_s: int) -> list[Shortage]:
        """With those that are not over, up to and including this second."""
        found = self._shortages.copy()
        for ref, account in self._accounts.items():
            if account.assured_until_s > now_s:
                continue
            if unserved := self._since(account, now_s + 1).unserved:
                found.append(self._shortage(ref, account, now_s + 1, unserved))
        return found


def _fair_share(spare: int, headrooms: list[int]) -> int:
    """The most that one pod gets, when each takes so much or else its whole headroom."""
    for served, headroom in enumerate(sorted(headrooms)):
        equal_part = spare // (len(headrooms) - served)
        if headroom > equal_part:
            return equal_part
        spare -= headroom
    return max(headrooms, default=0)


def _changed_nodes(old: tuple[str, ...], new: tuple[str, ...]) -> list[str]:
    """Where a workload has more or fewer pods than it had."""
    balance = dict.fromkeys(old + new, 0)
    for name in old:
        balance[name] -= 1
    for name in new:
        balance[name] += 1
    return [name for name, difference in balance.items() if difference]
