"""The keys that add, change and delete things, and undo that."""

from functools import partial
from typing import Any, ClassVar

from textual.binding import BindingType

from sandbox.commands import Command, Delete, Dial, Edit, Refused
from sandbox.explain.lines import Line, Tone
from sandbox.kinds import PodObject, Workload
from sandbox.kinds.load import Load
from sandbox.kinds.pool import Pool
from sandbox.kubectl.wording import words_of
from sandbox.model.value import replace
from sandbox.simulation.refusals import check_nodes_may_change
from sandbox.simulation.simulation import Simulation
from sandbox.tui.dialogs import on_demand
from sandbox.tui.dialogs.choice import Choice, Option
from sandbox.tui.keys import Key, Topic
from sandbox.tui.look import clamp
from sandbox.tui.messages import OpenInForm
from sandbox.tui.pages.base import BasePage
from sandbox.tui.selection import SelectedLoad, SelectedNode, SelectedObject, SelectedPool
from sandbox.tui.session import PREDICT_FIRST

_DIAL_STEP_PERCENT = 25
_MOST_DIAL_PERCENT = 100_000

key = partial(Key, topic=Topic.CHANGING)


class ChangingKeys(BasePage):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("a", "add", "Add a workload or a pod", label="add"),
        key("A", "add_pool", "Add a node pool"),
        key("e", "edit", "Edit", label="edit"),
        key("y", "yaml", "Show or edit as YAML", label="YAML"),
        key("s", "scale", "Scale a workload or a pool", label="scale"),
        key("ctrl+d", "delete_object", "Delete"),
        key("L", "load", "Put load on a workload", label="load"),
        key("H", "autoscale", "Give a workload an HPA, or edit it", label="HPA"),
        key("plus,equals_sign", "more_load", "Turn its load, or the only one, up", label="more"),
        key("minus", "less_load", "Turn it down", label="less"),
        key("z,ctrl+z", "undo", "Undo", label="undo"),
        key("Z,ctrl+y", "redo", "Redo"),
    ]

    def _workload_or_advice(self, advice: str) -> Workload | None:
        workload = self.selected_workload
        if workload is None:
            self.say(f"{advice}: 3 lists the workloads, and enter opens a node's pods.", Tone.WAIT)
        return workload

    def _nodes_may_change(self) -> bool:
        """If not, the user is told now, rather than after filling in a form."""
        try:
            check_nodes_may_change(self.session.simulation)
        except Refused as refusal:
            self.say(f"Refused: {refusal}.", Tone.BAD)
            return False
        return True

    def action_add(self) -> None:
        self.send(OpenInForm(None))

    def action_add_pool(self) -> None:
        def add_pool_of(machine: str) -> None:
            self.app.push_screen(on_demand.PoolForm(self.session.view, None, machine))

        if self.session.options.keys_version == 1:
            self._open_pool_form(None)
        elif self._nodes_may_change():
            self.ask(on_demand.MachinePicker(self.session.view), add_pool_of)

    def _open_pool_form(self, pool: Pool | None) -> None:
        if self._nodes_may_change():
            self.app.push_screen(on_demand.PoolForm(self.session.view, pool))

    def action_edit(self) -> None:
        pools = self.session.cluster.pools
        workload = self.selected_workload
        match self.selection:
            case SelectedLoad():
                self.action_load()
            case SelectedPool(pool=pool):
                self._open_pool_form(pool)
            case SelectedNode(node=node) if node.pool in pools:
                self._open_pool_form(pools[node.pool])
            case SelectedObject(ref) if workload:
                notice = ""
                if workload.ref != ref:
                    notice = f"{ref.name} belongs to {workload.ref}, so that is what you edit."
                self.send(OpenInForm(workload, notice))
            case SelectedObject():
                self.action_yaml()
            case _:
                self.say("Move to a pool, a pod or a workload to edit it.", Tone.WAIT)

    def action_yaml(self) -> None:
        simulation = self.session.simulation
        selection = self.selection
        if self.session.predicting:  # the editor shows what admission makes of it
            self.say(PREDICT_FIRST, Tone.WAIT)
            return
        if not isinstance(selection, SelectedObject):
            self.say("Move to an object to see its YAML.", Tone.WAIT)
            return
        workload = self.selected_workload
        if workload and not isinstance(selection, SelectedLoad):
            manifest = _manifest_to_edit(simulation, workload)
            self.app.push_screen(on_demand.yaml_editor(simulation, workload.ref, manifest))
        elif simulation.lookup(selection.ref):
            manifest = simulation.manifest(selection.ref)
            self.app.push_screen(on_demand.yaml_editor(simulation, selection.ref, manifest))

    def action_scale(self) -> None:
        view = self.session.view
        selection = self.selection
        if isinstance(selection, SelectedPool):
            self.app.push_screen(on_demand.ResizeForm(view, selection.pool))
        elif workload := self._workload_or_advice(
            "Move to a workload, a pod or a pool to scale it"
        ):
            self.app.push_screen(on_demand.ScaleForm(view, workload.ref, workload.pod_count))

    def action_delete_object(self) -> None:
        selection = self.selection
        if not isinstance(selection, SelectedObject):
            self.say("Move to an object to delete it.", Tone.WAIT)
            return
        if isinstance(selection, SelectedNode | SelectedPool) and not self._nodes_may_change():
            return
        delete = Delete(selection.ref)
        options: list[Option[list[Command]]] = [
            (f"Delete {selection.ref}", [delete]),
            ("Keep it", None),
        ]
        lines = [Line(f"{words_of(delete)}  (z undoes it)")]
        self.ask(Choice("Delete?", options, lines), self.submit)

    def action_autoscale(self) -> None:
        workload = self._workload_or_advice("Move to a workload to give it an HPA")
        if workload is None:
            return
        if workload.ref.row.scalable:
            self.app.push_screen(on_demand.HpaForm(self.session.view, workload.ref))
        else:
            self.say(f"A {workload.ref.kind} cannot have an HPA.", Tone.WAIT)

    # Load

    def _selected_load(self) -> Load | None:
        """The load under the cursor, or the first on the workload there."""
        selection = self.selection
        if isinstance(selection, SelectedLoad):
            return selection.load
        workload = self.selected_workload
        for load in self.session.view.state.loads.values():
            if workload and load.target == workload.ref:
                return load
        return None

    def action_load(self) -> None:
        if workload := self._workload_or_advice("Move to a workload to put load on it"):
            form = on_demand.LoadForm(self.session, target=workload.ref, load=self._selected_load())
            self.app.push_screen(form)

    def action_more_load(self) -> None:
        self._turn_dial(_DIAL_STEP_PERCENT)

    def action_less_load(self) -> None:
        self._turn_dial(-_DIAL_STEP_PERCENT)

    def _turn_dial(self, by_percent: int) -> None:
        load = self._selected_load()
        all_loads = list(self.session.view.state.loads.values())
        if load is None and len(all_loads) == 1:
            load = all_loads[0]
        if load is None:
            self.say("Move to a workload that has a load; L puts one on it.", Tone.WAIT)
            return
        percent = clamp(load.percent + by_percent, 0, _MOST_DIAL_PERCENT)
        self.submit([Dial(load.name, percent)])

    # Undo

    def action_undo(self) -> None:
        self.pause()
        if edit := self.session.replay(self.session.simulation.undo):
            self._history_moved("Undone", edit)
        else:
            self.say("There is nothing to undo.", Tone.WAIT)

    def action_redo(self) -> None:
        self.pause()
        if edit := self.session.replay(self.session.simulation.redo):
            self._history_moved("Redone", edit)
        else:
            self.say("There is nothing to redo.", Tone.WAIT)

    def _history_moved(self, verb: str, edit: Edit) -> None:
        self.session.forget_future()
        self.say(f"{verb}: {'; '.join(map(words_of, edit.commands))}")


def _manifest_to_edit(simulation: Simulation, workload: Workload) -> dict[str, Any]:
    if isinstance(workload, PodObject):
        # Applying a pod makes it anew, and it should be scheduled anew.
        return simulation.manifest_of(replace(workload, node_name=""))
    return simulation.manifest(workload.ref)
