"""When nodes are added, from which pool, and what stops that."""

from collections.abc import Iterable
from functools import partial

from sandbox.autoscalers.reasons import BackoffCause, IgnoredKind, LimitKind, RefusalKind
from sandbox.autoscalers.settings import GROUPS
from sandbox.autoscalers.templates import like_live_nodes
from sandbox.events import EventType
from sandbox.explain.countdowns import CountdownKind
from sandbox.explain.lines import Tone
from sandbox.explain.rulebook.cluster_pictures import (
    MOST_BARS,
    filled,
    gauge,
    over_time,
    some_pools,
    stretch,
)
from sandbox.explain.rulebook.entry import Chapter, Entry, Example, Scene, Source, deployment, pod
from sandbox.explain.rulebook.figures import (
    Bar,
    Bars,
    Block,
    Case,
    Cases,
    Chips,
    Figure,
    Fill,
    Tick,
)
from sandbox.explain.rulebook.present import (
    beyond_cce,
    switched_by,
    with_autoscaler,
    with_own_pools,
    with_scale_out,
)
from sandbox.explain.view import View
from sandbox.kinds import MOST_NODES, Node, node_ref, pool_ref
from sandbox.kinds.pool_priorities import POOL_PRIORITIES, PoolPriorities
from sandbox.model.quantity import GI
from sandbox.model.resources import Resources
from sandbox.model.text import count
from sandbox.model.times import length
from sandbox.model.value import replace

rule = partial(Entry, source=Source.CCE_PAGE, status=with_autoscaler)

_FULL_NODE = (Block(0.4, "web"), Block(0.4, "web"))
_BACKOFFS_SHOWN = 4

_in_nodes = partial(count, noun="node")
_in_cores = partial(count, noun="core")
_in_gib = partial(count, noun="GiB", plural="GiB")


def _pending(_scene: Scene) -> list[Figure]:
    bars = (
        filled("a node", _FULL_NODE, "no room"),
        Bar("a new pod", (Block(0.4, "web", Fill.WAITING),), "waits", Tone.WAIT),
        filled("a new node", [Block(0.4, "web")], "is ordered", Tone.GOOD),
    )
    return [Bars("For example", bars)]


def _pinned(_scene: Scene) -> list[Figure]:
    cases = (
        Case("Tied to a node's name", "no new node", Tone.BAD),
        Case("Tied to a host name label", "no new node", Tone.BAD),
        Case("Tied to a pool's label or zone", "that pool grows", Tone.GOOD),
    )
    return [Cases("A waiting pod", cases)]


def _policies(scene: Scene) -> list[Figure]:
    pools = scene.view.cluster.pools.values()
    cases = [Case(pool.name, str(one)) for pool in pools for one in pool.rules]
    if cases:
        return [Cases("In this cluster", tuple(cases[:MOST_BARS]))]
    pool = filled("a pool", [Block(0.86, "86% allocated")], "adds a node", Tone.GOOD)
    return [Bars("For example; no pool here has one", (pool,), (Tick(0.7, "70%", through=True),))]


def _priority(scene: Scene) -> list[Figure]:
    listed = scene.view.cluster.get(POOL_PRIORITIES, PoolPriorities)
    pools = [f"{pool.name} (priority {pool.priority})" for pool in some_pools(scene.view)]
    if listed:
        pools = _as_listed(listed, scene.view.cluster.pools)
    if not pools or "priority" not in scene.view.autoscaler.settings.expanders:
        return [Chips("The highest comes first", ("priority 20", "priority 10"), in_order=True)]
    return [Chips("This cluster's pools", tuple(pools), in_order=True)]


def _as_listed(listed: PoolPriorities, pools: Iterable[str]) -> list[str]:
    priorities = {name: listed.of(name) for name in pools}
    known = {name: priority for name, priority in priorities.items() if priority is not None}
    ranked = sorted(known, key=known.__getitem__, reverse=True)
    names = [f"{name} (priority {known[name]})" for name in ranked]
    names += [f"{name} (not listed)" for name in priorities if name not in known]
    return names[:MOST_BARS]


def _balance(_scene: Scene) -> list[Figure]:
    cases = (
        Case("The winner, with 3 nodes", "gets none"),
        Case("A similar pool, with 1", "gets 1", Tone.GOOD),
        Case("A similar pool, with none", "gets 2", Tone.GOOD),
    )
    return [Cases("Three new nodes", cases)]


def _misfit(_scene: Scene) -> list[Figure]:
    kept = Block(0.12, fill=Fill.CUT)
    bars = (
        Bar(
            "the machine",
            (kept, Block(0.36, "DaemonSets", Fill.DAEMON), Block(0.52, "left", Fill.FREE)),
        ),
        Bar("the pod", (Block(0.48, fill=Fill.GAP), Block(0.68, "solver")), "too large", Tone.BAD),
    )
    return [Bars("For example", bars, (Tick(1, "full", through=True),))]


def _copies_live_nodes(view: View) -> str:
    if view.autoscaler.profile.scale_out.template is like_live_nodes:
        return "It has the labels and taints of the pool's live nodes, even those put on by hand."
    return ""


def _total_nodes(scene: Scene) -> list[Figure]:
    most = scene.view.autoscaler.settings.most_nodes or None
    return [Bars("Now", (gauge("nodes", scene.view.situation.totals.nodes, most, _in_nodes),))]


def _total_cores(scene: Scene) -> list[Figure]:
    used = scene.view.situation.totals.cpu_milli // 1000
    return [
        Bars("Now", (gauge("CPU", used, scene.view.autoscaler.settings.cores.most, _in_cores),))
    ]


def _total_memory(scene: Scene) -> list[Figure]:
    used = scene.view.situation.totals.memory_bytes // GI
    most = scene.view.autoscaler.settings.memory_gib.most
    return [Bars("Now", (gauge("memory", used, most, _in_gib),))]


def _counted(scene: Scene) -> list[Figure]:
    profile = scene.view.autoscaler.profile
    size = Resources()
    node = Node("node", capacity=size, allocatable=size, pool="pool")
    nodes = {
        "A Ready node": node,
        "Unavailable, in a custom pool": replace(node, ready=False),
        "Unavailable, in the default pool": replace(node, ready=False, pool=""),
    }
    cases = []
    for words, one in nodes.items():
        outcome = "does not count"
        if profile.totals_count.in_number(one):
            outcome = "counts"
        elif profile.totals_count.in_size(one):
            outcome = "only by its size"
        cases.append(Case(words, outcome))
    return [Cases(f"Under {profile.name}", tuple(cases))]


def _pool_sizes(scene: Scene) -> list[Figure]:
    bars = []
    for pool in some_pools(scene.view):
        most = pool.max if pool.max < MOST_NODES else None
        bars.append(gauge(pool.name, len(scene.view.cluster.members[pool.name]), most, _in_nodes))
    if bars:
        return [Bars("This cluster's pools", tuple(bars))]
    return []


def _ignored(scene: Scene) -> list[Figure]:
    settings = scene.view.autoscaler.settings
    cases = [
        Case(f"Priority below {settings.expendable_below}", "it is expendable"),
        Case("A DaemonSet's pod", "it has its node"),
        Case("A gate, claim or scheduler", "a node would not help"),
    ]
    if settings.new_pod_delay_s:
        cases.append(Case(f"Younger than {length(settings.new_pod_delay_s)}", "it is too new"))
    return [Cases("No node is added for", tuple(cases))]


def _boot(scene: Scene) -> list[Figure]:
    booting = stretch(scene.view.state.timing.node_boot_s, "starts for")
    return [over_time("a node", "ordered", booting, "Ready")]


def _backoff(scene: Scene) -> list[Figure]:
    autoscaler = scene.view.autoscaler
    settings = autoscaler.settings
    bars = []
    for name, cause in (
        ("sold out", BackoffCause.SOLD_OUT),
        ("over quota", BackoffCause.OVER_QUOTA),
    ):
        lengths = [settings.backoff_s] * _BACKOFFS_SHOWN
        if cause in autoscaler.profile.scale_out.doubling_backoffs:
            for turn in range(1, _BACKOFFS_SHOWN):
                lengths[turn] = min(2 * lengths[turn - 1], settings.most_backoff_s)
        bars.append(Bar(name, tuple(stretch(seconds, "") for seconds in lengths)))
    return [Bars("The rest after each of four failures in a row", tuple(bars))]


def _unhealthy(scene: Scene) -> list[Figure]:
    view = scene.view
    percent = view.autoscaler.settings.most_unready_percent
    down = len(view.autoscaler.unready_since)
    nodes = len(view.cluster.nodes)
    blocks = [Block(down / max(1, nodes), "unavailable", Fill.REFUSED)]
    bar = filled("nodes", blocks, f"{down:,} of {nodes:,} down")
    return [Bars("Now", (bar,), (Tick(min(1, percent / 100), f"{percent}%", through=True),))]


_ENTRIES = (
    rule(
        name="pending",
        title="A pod that fits nowhere",
        gist="Waiting pods are what buys nodes.",
        text=(
            "The autoscaler works out how many new nodes they would fill, and orders those. "
            "It goes by requests: a node that is merely working hard adds nothing."
        ),
        status=with_scale_out,
        about=(EventType.SCALE_OUT, EventType.NO_SCALE_OUT),
        settings=("scale-up-unscheduled-pod-enabled",),
        picture=_pending,
        example=Example("spike", deployment("web"), "Waiting pods have had nodes ordered.", "2m"),
    ),
    rule(
        name="pinned",
        title="A pod tied to a node",
        gist="A pod that wants one particular node gets no other.",
        text="A new node would have a new name, so it could not help.",
        reading=(
            "The page says only that affinity for a node prevents it. We take that to be by name."
        ),
        about=(IgnoredKind.PINNED, RefusalKind.TIED_TO_NODE),
        picture=_pinned,
        example=Example("placement", pod("pinned"), "pinned waits for its node, and for no other."),
    ),
    rule(
        name="policies",
        title="A pool's own policies",
        gist="A pool can also grow by a rate or by the clock.",
        text="No pod need be waiting. Policies only add nodes, and one switch turns them all off.",
        reading="How long a rule rests after it has fired is not published, and is assumed.",
        status=switched_by("scale-up-utilization-enabled", with_autoscaler),
        about=(CountdownKind.PERIODIC_RULE, CountdownKind.RULE_COOLDOWN),
        settings=("scale-up-utilization-enabled", "rule-cooldown"),
        picture=_policies,
        example=Example("morning", pool_ref("general"), "Nodes come before any pod waits.", "5m"),
    ),
    rule(
        name="pool-priority",
        title="Which pool grows",
        gist="Pools are tried in order of priority.",
        text=(
            "One that is full, or cannot take the pods, is passed over. By CCE's manual, the least "
            "waste breaks a tie."
        ),
        status=with_own_pools,
        settings=("expander", "random-seed"),
        value=lambda view: view.autoscaler.settings.expanders[0],
        variation=beyond_cce(
            "Upstream, priorities count only if the expander is priority. Its ConfigMap, if "
            "given, replaces the pools' own."
        ),
        picture=_priority,
        example=Example("priority", pool_ref("cheap"), "cheap has the highest priority.", "1m"),
    ),
    rule(
        name="balance",
        title="Similar pools",
        gist="Similar pools can share a scale-out.",
        text=(
            "They must have the same size and labels, apart from the zone, and take the same pods. "
            "Each node goes to the smallest of them."
        ),
        source=Source.UPSTREAM,
        status=switched_by("balance-similar-node-groups", with_own_pools),
        settings=tuple(setting.name for setting in GROUPS["Balancing"]),
        picture=_balance,
        example=Example("balance", pool_ref("zone-b"), "zone-b gets two of five nodes.", "1m"),
    ),
    rule(
        name="misfit",
        title="A new node must fit",
        gist="A pool grows only if its new node would take the pod.",
        text=(
            "The scheduler's checks are run on an imaginary one, after the system and the "
            "DaemonSets have had their share of it."
        ),
        source=Source.UPSTREAM,
        about=(RefusalKind.MISFIT, RefusalKind.OWN_RULES),
        variation=_copies_live_nodes,
        picture=_misfit,
        example=Example("trouble-10-too-large", deployment("solver"), "No new node would take it."),
    ),
    rule(
        name="pool-maximum",
        title="A pool's maximum",
        gist="A pool stops growing at its maximum.",
        text="The next pool gets the rest. Resizing by hand is not bound by it.",
        source=Source.CCE_MANUAL,
        status=with_own_pools,
        about=(LimitKind.POOL_MAXIMUM, RefusalKind.AT_MAXIMUM, RefusalKind.ABOVE_MAXIMUM),
        picture=_pool_sizes,
        example=Example("priority", pool_ref("cheap"), "cheap is full, so general grows.", "1m10s"),
    ),
    rule(
        name="total-nodes",
        title="Total Nodes",
        gist="The cluster grows no further than so many nodes.",
        text="All pools count together. The sandbox has a ceiling of its own as well.",
        reading=(
            "An order is trimmed to fit. For the default we take CCE's largest size of cluster."
        ),
        about=(
            LimitKind.NODES,
            LimitKind.ONE_SCALE_OUT,
            LimitKind.SANDBOX,
            RefusalKind.CLUSTER_LIMIT,
        ),
        settings=("max-nodes-total", "max-nodes-per-scaleup"),
        picture=_total_nodes,
        example=Example("totals-in-turn", deployment("web"), "Total Nodes is reached.", "4m"),
    ),
    rule(
        name="total-cores",
        title="Total Cores",
        gist="The cluster grows no further than so many cores.",
        text="It is the machines' whole size that counts, and not what pods request.",
        reading="An order is trimmed, so that the total is never passed.",
        about=(LimitKind.CORES,),
        settings=("cores-total",),
        picture=_total_cores,
        example=Example("totals", deployment("web"), "Total Cores is reached.", "10m"),
    ),
    rule(
        name="total-memory",
        title="Total Memory",
        gist="The cluster grows no further than so much memory.",
        text="It is the machines' whole size that counts, and not what pods request.",
        reading="An order is trimmed, so that the total is never passed.",
        about=(LimitKind.MEMORY,),
        settings=("memory-total",),
        picture=_total_memory,
        example=Example("totals-in-turn", deployment("web"), "Total Memory is reached.", "9m"),
    ),
    rule(
        name="counted-nodes",
        title="What the totals count",
        gist="A dead node can still use up the totals.",
        text="In a custom pool it counts until it is removed. In the default pool it does not.",
        variation=beyond_cce("That is CCE's way. The picture has this profile's."),
        picture=_counted,
        example=Example("totals", node_ref("general-2"), "general-2 is down, and counts.", "10m"),
    ),
    rule(
        name="ignored-pods",
        title="Pods that buy no node",
        gist="Some waiting pods are passed over.",
        text="An expendable pod does not keep a node from leaving, either.",
        source=Source.UPSTREAM,
        about=(IgnoredKind.EXPENDABLE, IgnoredKind.DAEMON_SET_POD, IgnoredKind.TOO_YOUNG),
        settings=("expendable-pods-priority-cutoff", "new-pod-scale-up-delay"),
        value=lambda view: f"below {view.autoscaler.settings.expendable_below}",
        picture=_ignored,
        example=Example("placement", pod("expendable"), "Its priority is too low to buy a node."),
    ),
    rule(
        name="boot",
        title="A node takes time",
        gist="Pods go on waiting while their node starts.",
        text=(
            "Its room is counted already, so none is ordered twice. One that never comes is given "
            "up."
        ),
        reading="The time to start is the scenario's own figure.",
        source=Source.UPSTREAM,
        about=(CountdownKind.BOOT, CountdownKind.REGISTRATION, EventType.NODE_READY),
        settings=("max-node-provision-time",),
        value=lambda view: length(view.state.timing.node_boot_s),
        picture=_boot,
        example=Example("spike", node_ref("general-3"), "general-3 is half-way there.", "3m"),
    ),
    rule(
        name="backoff",
        title="Back-off after a failure",
        gist="A pool that fails to grow is left alone for a while.",
        text="Meanwhile the next pool is tried.",
        source=Source.CCE_MANUAL,
        about=(
            *BackoffCause,
            RefusalKind.BACKED_OFF,
            CountdownKind.BACKOFF,
            EventType.SCALE_OUT_FAILED,
        ),
        settings=(
            "initial-node-group-backoff-duration",
            "max-node-group-backoff-duration",
            "node-group-backoff-reset-timeout",
        ),
        picture=_backoff,
        example=Example("sold-out", pool_ref("large"), "large is sold out, and rests.", "2m"),
    ),
    rule(
        name="unhealthy",
        title="Too many nodes down",
        gist="In a large outage, the autoscaler stops.",
        text=(
            "Both a number and a share of nodes must be down. One pool can be stopped in the same "
            "way."
        ),
        source=Source.UPSTREAM,
        about=(RefusalKind.TOO_MANY_UNAVAILABLE, EventType.HEALTH),
        settings=("max-total-unready-percentage", "ok-total-unready-count"),
        picture=_unhealthy,
        example=Example("large-outage", deployment("web"), "Pods wait, and no node comes.", "8m"),
    ),
)
CHAPTER = Chapter("Adding nodes", _ENTRIES)
