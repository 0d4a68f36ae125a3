"""The keys that add, change and delete things."""

from collections.abc import Callable

from sandbox.commands import Apply, Command, Delete, Dial, Scale, SetPool
from sandbox.engine.actions import NODES_ARE_MANAGED
from sandbox.engine.lookup import get
from sandbox.explain.lines import Line
from sandbox.kinds import KINDS, SCALABLE, Ref, Workload
from sandbox.kinds.load import Load
from sandbox.kinds.pool import Pool
from sandbox.kubectl.parsing import parse, whole_number
from sandbox.kubectl.wording import named, words_of
from sandbox.tui.base import Actions
from sandbox.tui.dialogs import Choice, Entry, Form
from sandbox.tui.load_form import load_form
from sandbox.tui.pool_form import pool_form
from sandbox.tui.yaml_screen import YamlScreen, as_yaml

_DIAL_STEP = 25  # percent


class EditActions(Actions):
    def _owner(self, ref: Ref) -> Ref:
        """A pod stands for its workload, and so does a load."""
        engine = self.session.engine
        pod = engine.cluster.pods.get(ref.key) if ref.kind == "Pod" else None
        if ref.kind == "Load" and ref.name in engine.loads:
            return engine.loads[ref.name].target
        return (
            pod.owner
            if pod
            and pod.owner
            and pod.owner.kind in KINDS
            and pod.owner in engine.cluster.workloads
            else ref
        )

    def workload(self, otherwise: str | None = None) -> Workload | None:
        """The workload under the cursor. With `otherwise`, the user is told if there is none."""
        target, engine = self.main.page.target, self.session.engine
        if (
            isinstance(target, Ref)
            and target.kind not in KINDS
            and (pods := engine.cluster.pods_of(target))
        ):
            target = pods[0].ref  # a third party's controller has no form; its pod has
        found = get(engine, self._owner(target)) if isinstance(target, Ref) else None
        if isinstance(found, Workload) and found.ref.kind in KINDS:
            return found
        if otherwise:
            self.main.say(
                f"{otherwise}: 3 lists the workloads, and enter opens a node's pods.", "wait"
            )
        return None

    def _form(
        self, title: str, entries: list[Entry], build: Callable[[dict[str, str]], list[Command]]
    ) -> None:
        self.app.push_screen(Form(title, entries, build, self.main.submit))

    def add(self) -> None:
        self._open_in_form(None)

    def _open_in_form(self, workload: Workload | None) -> None:
        kept = self.main.admission.open(workload)
        self.main.switch("Admission")
        if kept:
            self.main.say("This is what you typed before; ctrl+r starts afresh.", "wait")
        else:
            self.main.say("Type a request and watch the result; enter applies it.", "dim")

    def add_pool(self, pool: Pool | None = None) -> None:
        if self.session.engine.by_pod:
            self.main.say(f"Refused: {NODES_ARE_MANAGED}.", "bad")
        else:
            self._form(
                f"Edit pool {pool.name}" if pool else "Add a node pool",
                *pool_form(self.session.engine, pool),
            )

    def edit(self) -> None:
        if self.main.page is self.main.settings:
            self.main.settings.edit()
            return
        ref, engine = (
            self.chosen(otherwise="Move to a pool, a pod or a workload to edit it."),
            self.session.engine,
        )
        if not ref:
            return
        if isinstance(found := get(engine, ref), Load):
            self.load()
        elif workload := self.workload():
            self._open_in_form(workload)
            if workload.ref != ref:
                self.main.say(
                    f"{ref.name} belongs to {workload.ref}, so that is what you edit.", "wait"
                )
        elif (
            pool := found
            if isinstance(found, Pool)
            else engine.cluster.pools.get(getattr(found, "pool", ""))
        ):
            self.add_pool(pool)
        else:
            self.yaml()

    def yaml(self) -> None:
        main, engine = self.main, self.session.engine
        in_form = main.page is main.admission
        if in_form:
            item = main.admission.last[0] if main.admission.last else None
        elif ref := self.chosen(otherwise="Move to an object to see its YAML."):
            item = self.workload() if ref.kind != "Load" else None
            item = (
                item._replace(node_name="")
                if item and item.ref.kind == "Pod"
                else item or get(engine, ref)
            )
        else:
            return

        def use(commands: list[Command]) -> bool:
            done = main.submit(commands)
            if done and in_form and isinstance(commands[0], Apply):
                main.admission.draft = None
                main.reveal(commands[0].item.ref)
            return done

        if item:
            self.app.push_screen(
                YamlScreen(
                    f"{item.ref}, as far as the sandbox models it", as_yaml(item), engine, use
                )
            )

    def scale(self) -> None:
        target, cluster = self.main.page.target, self.session.engine.cluster
        if isinstance(target, Ref) and target.kind == "Pool":
            entry = Entry("nodes", "nodes", str(len(cluster.members[target.name])))
            self._form(
                f"Resize {target} by hand",
                [entry],
                lambda v: [
                    SetPool(
                        target.name,
                        nodes=whole_number(v["nodes"], 0, self.session.engine.setup.most_nodes),
                    )
                ],
            )
        elif workload := self.workload("Move to a workload, a pod or a pool to scale it"):
            entry = Entry("replicas", "replicas", str(workload.replicas))
            self._form(
                f"Scale {workload.ref}",
                [entry],
                lambda v: [
                    Scale(
                        workload.ref,
                        whole_number(v["replicas"], 0, self.session.engine.setup.most_pods),
                    )
                ],
            )

    def delete(self) -> None:
        ref = self.chosen(otherwise="Move to an object to delete it.")
        if ref and ref.kind in ("Node", "Pool") and self.session.engine.by_pod:
            self.main.say(f"Refused: {NODES_ARE_MANAGED}.", "bad")
        elif ref:
            options = [
                (f"Delete {ref}", lambda: self.main.submit([Delete(ref)])),
                ("Keep it", lambda: None),
            ]
            self.app.push_screen(
                Choice("Delete?", options, [Line(f"{words_of(Delete(ref))}  (z undoes it)")])
            )

    def _load_on(self, workload: Workload | None) -> Load | None:
        loads, target = self.session.engine.loads, self.main.page.target
        if isinstance(target, Ref) and target.kind == "Load":
            return loads.get(target.name)
        return next(
            (load for load in loads.values() if workload and load.target == workload.ref), None
        )

    def load(self) -> None:
        if workload := self.workload("Move to a workload to put load on it"):
            form = load_form(
                self.session.engine, workload.ref, self._load_on(workload), self.main.filing.path
            )
            self._form(f"Load on {workload.ref}", *form)

    def autoscale(self) -> None:
        workload = self.workload("Move to a workload to give it an HPA")
        if workload and workload.ref.kind not in SCALABLE:
            self.main.say(f"A {workload.ref.kind} cannot have an HPA.", "wait")
        elif workload:
            entries = [
                Entry("min", "minimum", "1"),
                Entry("max", "maximum", "10"),
                Entry("cpu-percent", "cpu target %", "50"),
            ]
            words = f"autoscale {named(workload.ref)}"
            self._form(
                f"HPA for {workload.ref}",
                entries,
                lambda v: parse(
                    words + "".join(f" --{key}={whole_number(text)}" for key, text in v.items())
                ),
            )

    def load_up(self, by: int = _DIAL_STEP) -> None:
        loads = list(self.session.engine.loads.values())
        if load := self._load_on(self.workload()) or (loads[0] if len(loads) == 1 else None):
            self.main.submit([Dial(load.name, max(0, min(100_000, load.percent + by)))])
        else:
            self.main.say("Move to a workload that has a load; L puts one on it.", "wait")

    def load_down(self) -> None:
        self.load_up(-_DIAL_STEP)
