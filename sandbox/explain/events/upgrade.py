"""An upgrade's events, in words."""

from sandbox.engine.upgrade_facts import (
    SwapBegun,
    SwapDone,
    SwapDraining,
    UpgradeFinished,
    UpgradeStuck,
    Upgrading,
)
from sandbox.explain.events.wording import Told, told
from sandbox.explain.refusals import eviction_text
from sandbox.kinds import pod_ref
from sandbox.model.text import count
from sandbox.model.times import into_run, length


@told.register
def _begun(fact: SwapBegun) -> Told:
    message = f"the upgrade drains {fact.node}, and will replace it once it is gone"
    if fact.new:
        message = f"the upgrade orders {fact.new} to replace {fact.node}"
    return Told(message, data={"node": fact.node})


@told.register
def _draining(fact: SwapDraining) -> Told:
    return Told(f"the upgrade cordons and drains {fact.node}", data={"node": fact.node})


@told.register
def _done(fact: SwapDone) -> Told:
    message = f"{fact.new} has replaced {fact.node} ({fact.replaced:,} of {fact.nodes:,})"
    return Told(message, data={"node": fact.node, "replacement": fact.new})


def stuck_reason(fact: UpgradeStuck) -> str:
    if fact.refusal:
        return f"{pod_ref(fact.pod).short} stays, as {eviction_text(fact.refusal)}"
    if fact.fault:
        return f"its replacement does not come, because of the fault {fact.fault}"
    return "its replacement does not come"


def stuck_text(fact: UpgradeStuck) -> str:
    stuck = f"the upgrade has been stuck on {fact.node} since {into_run(fact.since_s)}"
    return f"{stuck}: {stuck_reason(fact)}"


@told.register
def _stuck(fact: UpgradeStuck) -> Told:
    return Told(stuck_text(fact), data={"node": fact.node, "pod": fact.pod or None})


def progress_text(upgrade: Upgrading) -> str:
    return f"{upgrade.replaced:,} of {upgrade.nodes:,}"


def finished_text(fact: UpgradeFinished) -> str:
    text = f"{count(fact.replaced, 'node')} replaced in {length(fact.took_s)}"
    if removed := fact.nodes - fact.replaced:
        text += f"; {removed:,} more had been removed before their turn"
    return text


@told.register
def _finished(fact: UpgradeFinished) -> Told:
    return Told(f"the upgrade is finished: {finished_text(fact)}")
