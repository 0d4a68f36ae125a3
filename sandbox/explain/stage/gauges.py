"""What the gauges show: the cluster's totals against what bounds them, and its cooldowns."""

from collections.abc import Iterator
from typing import NamedTuple

from sandbox.autoscalers.reasons import Cooldown
from sandbox.explain.autoscaler.scale_in import COOLDOWN_NAMES
from sandbox.explain.countdowns import Countdown
from sandbox.explain.events.upgrade import progress_text
from sandbox.explain.lines import Line, Tone
from sandbox.explain.stage.amounts import cores_text
from sandbox.explain.view import View
from sandbox.kinds import BUDGET, MOST_NODES
from sandbox.model.quantity import GI


class Total(NamedTuple):
    label: str
    part: int
    whole: int
    figures: str
    is_limit: bool  # reaching the whole stops scale-out
    is_short: bool = False  # the part should be the whole, and is not


def totals_of(view: View) -> list[Total]:
    """It visits every node, so keep it while the cluster stands."""
    return [*_requests(view), *_limits(view)]


def upgrade_notice(view: View) -> Line | None:
    """While one is under way."""
    upgrade = view.state.upgrade
    if not upgrade or upgrade.ended_s is not None:
        return None
    progress = progress_text(upgrade)
    if upgrade.stuck:
        return Line(f"upgrade stuck at {progress}", Tone.BAD)
    return Line(f"upgraded {progress}", Tone.WAIT)


def load_served(view: View) -> Total | None:
    """In this second. None without a cpu load."""
    present = view.state.meter.service.supplies.present(view.state.now).values()
    if not present:
        return None
    load = sum(load for load, _ in present)
    served = sum(min(load, capacity) for load, capacity in present)
    figures = f"{cores_text(served)} of {cores_text(load)} cores"
    return Total("served", served, load, figures, is_limit=False, is_short=served < load)


def harm_notices(view: View) -> list[str]:
    """What is wrong with the service in this second, in as few words as will do."""
    notices = []
    served = load_served(view)
    if served and served.is_short:
        notices.append(f"{cores_text(served.whole - served.part)} cores unserved")
    lapsed = view.state.meter.service.lapsed
    down = [ref for ref in lapsed if not ref.is_a(BUDGET)]
    under = [ref for ref in lapsed if ref.is_a(BUDGET)]
    for refs, words in ((down, "down"), (under, "short of pods")):
        if refs:
            notices.append(f"{refs[0].name if len(refs) == 1 else len(refs)} {words}")
    return notices


def _requests(view: View) -> Iterator[Total]:
    now = view.state.meter.samples[-1]
    cores = f"{cores_text(now.asked_milli)} of {cores_text(now.allocatable_milli)} cores"
    yield Total("cpu", now.asked_milli, now.allocatable_milli, cores, is_limit=False)
    memory = f"{now.asked_bytes / GI:,.0f} of {now.allocatable_bytes / GI:,.0f}Gi"
    yield Total("memory", now.asked_bytes, now.allocatable_bytes, memory, is_limit=False)


def _limits(view: View) -> Iterator[Total]:
    if not view.autoscaler.profile.scans:
        return
    settings = view.autoscaler.settings
    if most := most_nodes(view):
        nodes = len(view.cluster.nodes)
        whose = "max" if most == settings.most_nodes else "the pools'"
        yield Total("nodes", nodes, most, f"{nodes:,} of {whose} {most:,}", is_limit=True)
    if settings.cores.most is not None:
        milli = view.situation.totals.cpu_milli
        figures = f"{cores_text(milli)} of max {settings.cores.most:,}"
        yield from _if_near(Total("cores", milli, settings.cores.most * 1000, figures, True))
    if settings.memory_gib.most is not None:
        gib = view.situation.totals.memory_bytes // GI
        figures = f"{gib:,} of max {settings.memory_gib.most:,}"
        yield from _if_near(Total("GiB", gib, settings.memory_gib.most, figures, True))


def _if_near(limit: Total) -> Iterator[Total]:
    """The defaults are so high that their gauges would only ever be empty."""
    if limit.whole <= 100 * max(limit.part, 1000):
        yield limit


def most_nodes(view: View) -> int | None:
    """The cluster's own limit, or the pools' maximums together if they are lower."""
    cluster = view.cluster
    bounds = [view.autoscaler.settings.most_nodes or MOST_NODES]
    if not view.state.by_pod:
        bounds.append(len(cluster.members[""]) + sum(pool.max for pool in cluster.pools.values()))
    most = min(bounds)
    return most if most < MOST_NODES else None


def cooldown_name(countdown: Countdown) -> str:
    assert countdown.cooldown
    return f"Cooldown after {COOLDOWN_NAMES[countdown.cooldown]}"


def cooldown_effect(countdown: Countdown) -> str:
    """The node whose removal started it is leaving, of course."""
    nobody = "no other node" if countdown.cooldown is Cooldown.SCALE_IN else "no node"
    if countdown.subject:
        nobody += f" of {countdown.subject}"
    return f"{nobody} may leave"
