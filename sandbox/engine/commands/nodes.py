"""Commands on nodes and pools."""

from sandbox import commands
from sandbox.commands import Refused
from sandbox.engine.commands import objects
from sandbox.engine.commands.request import Request, check_size
from sandbox.engine.edit_facts import PoolAboveMaximum
from sandbox.engine.nodes import order_node, put_node, remove_node
from sandbox.engine.state import Emptying, State
from sandbox.engine.upgrade_facts import Upgrading
from sandbox.kinds import Life, Pool, pool_ref
from sandbox.model import keys
from sandbox.model.selectors import Taint
from sandbox.model.text import listing
from sandbox.model.value import replace

_CONTROL_PLANE = "node-role.kubernetes.io/control-plane"


def set_taints(request: Request, command: commands.SetTaints) -> None:
    node = request.node(command.node)
    # An added taint replaces one of its key and effect. A removed one may leave its effect out.
    named = {(taint.key, taint.effect) for taint in (*command.add, *command.remove)}

    def stays(taint: Taint) -> bool:
        return (taint.key, taint.effect) not in named and (taint.key, "") not in named

    request.accept(node.ref)
    put_node(request.state, replace(node, taints=(*filter(stays, node.taints), *command.add)))


def cordon(request: Request, name: str, cordoned: bool) -> None:
    node = replace(request.node(name), cordoned=cordoned)
    request.accept(node.ref)
    if not cordoned:
        request.state.emptying.pop(name, None)
        # A dump's cordoned node has the taint that its controller would now take away.
        taints = tuple(taint for taint in node.taints if taint.key != keys.UNSCHEDULABLE)
        node = replace(node, taints=taints)
    put_node(request.state, node)


def drain(request: Request, name: str, force: bool) -> None:
    state = request.state
    node = request.node(name)
    pods = state.cluster.pods_on(name)
    bare = [pod.name for pod in pods if not pod.owner and not pod.daemon_or_mirror]
    if bare and not force:
        raise Refused(
            f"cannot drain {name}: {listing(bare)} would be lost for want of a controller "
            "(use --force)"
        )
    state.emptying[name] = Emptying(give_up_s=None, cause=request.accept(node.ref))
    put_node(state, replace(node, cordoned=True))


def upgrade(request: Request, command: commands.Upgrade) -> None:
    """Even on Autopilot, where it stands for the upgrade that GKE would make."""
    state = request.state
    if state.upgrade and state.upgrade.ended_s is None:
        raise Refused("an upgrade is under way; let it finish, or undo it")
    chosen = list(state.cluster.nodes.values())
    if command.pool:
        chosen = state.cluster.nodes_of(request.find(pool_ref(command.pool), Pool).name)
    chosen = [node for node in chosen if node.life is Life.UP and _CONTROL_PLANE not in node.labels]
    chosen.sort(key=lambda node: node.pool)
    if not chosen:
        where = command.pool or "the cluster"
        raise Refused(f"there is no node to upgrade in {where}; a control plane's are left alone")
    names = tuple(node.name for node in chosen)
    state.upgrade = Upgrading(command, request.accept(), state.now, len(names), waiting=names)


def set_pool(request: Request, command: commands.SetPool) -> None:
    state = request.state
    pool = request.pool(command.name)
    if command.min is not None:
        pool = replace(pool, min=command.min)
    if command.max is not None:
        pool = replace(pool, max=command.max)
    if command.priority is not None:
        pool = replace(pool, priority=command.priority)

    if pool.min > pool.max:
        raise Refused(f"the minimum of {pool.min} would be above the maximum of {pool.max}")
    if command.nodes is not None:
        others = len(state.cluster.nodes) - len(state.cluster.members[pool.name])
        check_size(others + command.nodes, state.setup.most_nodes, "nodes")

    objects.apply(request, pool)
    if command.nodes is not None:
        _resize(state, pool, command.nodes)


def _resize(state: State, pool: Pool, wanted: int) -> None:
    nodes = state.cluster.nodes_of(pool.name)
    for index in range(len(nodes), wanted):
        order_node(state, pool, pool.specs[index % len(pool.specs)])
    for node in nodes[wanted:]:
        remove_node(state, node)
    if wanted > pool.max:
        state.record(PoolAboveMaximum(pool.name, pool.max))
