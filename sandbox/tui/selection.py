"""What the cursor is on. A selection is looked up when a key asks for it, and is never kept."""

from sandbox.cluster.pods import Pod
from sandbox.kinds import POD, Node, Ref, Workload
from sandbox.kinds.load import Load
from sandbox.kinds.pool import Pool
from sandbox.model.value import Value
from sandbox.simulation.simulation import Simulation

Target = Ref | int  # an object, or an event by its id: what a row or a link can point at


class SelectedEvent(Value):
    id: int


class SelectedObject(Value):
    """Any object. Those that have keys of their own are its subclasses."""

    ref: Ref


class SelectedNode(SelectedObject):
    node: Node


class SelectedPool(SelectedObject):
    pool: Pool


class SelectedLoad(SelectedObject):
    load: Load


class SelectedPod(SelectedObject):
    pod: Pod


Selection = SelectedObject | SelectedEvent | None


def selection_of(simulation: Simulation, target: Target | None) -> Selection:
    if target is None:
        return None
    if isinstance(target, int):
        return SelectedEvent(target)
    pods = simulation.view.cluster.pods
    if target.is_a(POD) and target.key in pods:
        return SelectedPod(target, pods[target.key])
    match simulation.lookup(target):
        case Node() as node:
            return SelectedNode(target, node)
        case Pool() as pool:
            return SelectedPool(target, pool)
        case Load() as load:
            return SelectedLoad(target, load)
    return SelectedObject(target)


def workload_behind(simulation: Simulation, selection: Selection) -> Workload | None:
    """A pod stands for its workload, and so does a load."""
    if not isinstance(selection, SelectedObject):
        return None
    ref = _ref_of_workload(simulation, selection)
    found = simulation.lookup(ref)
    if isinstance(found, Workload) and ref.row.modelled:
        return found
    return None


def _ref_of_workload(simulation: Simulation, selection: SelectedObject) -> Ref:
    cluster = simulation.view.cluster
    match selection:
        case SelectedLoad(load=load):
            return load.target
        case SelectedPod(pod=pod) if pod.owner and pod.owner.row.modelled:
            if pod.owner in cluster.workloads:
                return pod.owner
        case SelectedObject(ref) if not ref.row.modelled:
            # A third party's controller cannot be edited here, but its pod can.
            if pods := cluster.pods_of(ref):
                return pods[0].ref
    return selection.ref
