"""The forms of a field or three."""

from sandbox.autoscalers.settings import SETTINGS
from sandbox.commands import Apply, Command, Patch, Scale, SetPool
from sandbox.documents.patches import PatchType
from sandbox.explain.view import View
from sandbox.kinds import Hpa, Metric, Ref
from sandbox.kinds.hpa import UTILIZATION
from sandbox.kinds.pool import Pool
from sandbox.kinds.writing import spec_difference
from sandbox.kubectl.parsing import parse, parse_setting
from sandbox.kubectl.wording import named
from sandbox.kubectl.words import whole_number
from sandbox.model.moments import Moment
from sandbox.model.quantity import CPU
from sandbox.model.times import moment, parse_moment
from sandbox.model.value import replace
from sandbox.tui.dialogs.form import EditForm, Entry, Form, Values


class GoToForm(Form[Moment]):
    def __init__(self, now_s: int) -> None:
        entry = Entry("time", "time", moment(now_s), placeholder="12m30s, or 45m")
        super().__init__("Go to", [entry])

    def check(self, values: Values) -> str:
        return f"goto {moment(parse_moment(values['time']))}"

    def submit(self, values: Values) -> None:
        self.finish(Moment(parse_moment(values["time"])))


class ScaleForm(EditForm):
    def __init__(self, view: View, workload: Ref, replicas: int) -> None:
        super().__init__(view, f"Scale {workload}", [Entry("replicas", "replicas", str(replicas))])
        self._workload = workload
        self._most = view.state.setup.most_pods

    def commands(self, values: Values) -> list[Command]:
        return [Scale(self._workload, whole_number(values["replicas"], 0, self._most))]


class ResizeForm(EditForm):
    def __init__(self, view: View, pool: Pool) -> None:
        size = len(view.cluster.members[pool.name])
        super().__init__(view, f"Resize {pool.ref} by hand", [Entry("nodes", "nodes", str(size))])
        self._pool = pool
        self._most = view.state.setup.most_nodes

    def commands(self, values: Values) -> list[Command]:
        return [SetPool(self._pool.name, nodes=whole_number(values["nodes"], 0, self._most))]


class HpaForm(EditForm):
    """Its keys are the flags of `kubectl autoscale`, so the two accept the same."""

    COMMAND_ROWS = 2

    def __init__(self, view: View, workload: Ref) -> None:
        self._workload = workload
        self._hpa = next((hpa for hpa in view.cluster.hpas() if hpa.target == workload), None)
        least, most, percent = 1, 10, 50
        if self._hpa:
            least, most = self._hpa.min_replicas, self._hpa.max_replicas
            percent = next((each.target for each in self._hpa.metrics if _is_cpu_share(each)), 0)
        entries = [Entry("min", "minimum", str(least)), Entry("max", "maximum", str(most))]
        if percent:  # an HPA on other metrics keeps them
            entries.append(Entry("cpu-percent", "cpu target %", str(percent)))
        super().__init__(view, f"HPA for {workload}", entries)

    def commands(self, values: Values) -> list[Command]:
        flags = [f"--{key}={whole_number(text)}" for key, text in values.items()]
        made = parse(f"autoscale {named(self._workload)} {' '.join(flags)}")
        match made:
            case [Apply(item=Hpa() as typed)] if self._hpa:
                return [self._change_of(self._hpa, typed)]
        return made

    def _change_of(self, old: Hpa, typed: Hpa) -> Patch:
        """Its name, its behaviour and its other metrics stay."""
        target = typed.metrics[0].target
        metrics = (
            replace(each, target=target) if _is_cpu_share(each) else each for each in old.metrics
        )
        new = replace(
            old,
            min_replicas=typed.min_replicas,
            max_replicas=typed.max_replicas,
            metrics=tuple(metrics),
        )
        stored = self.view.cluster.documents.get(old.ref)
        return Patch(old.ref, spec_difference(old, new, stored), PatchType.MERGE)


def _is_cpu_share(metric: Metric) -> bool:
    return (metric.name, metric.kind) == (CPU, UTILIZATION)


class SettingForm(EditForm):
    COMMAND_ROWS = 2

    def __init__(self, view: View, name: str) -> None:
        autoscaler = view.state.autoscaler
        default = f"default {autoscaler.profile.default(name)}"
        entry = Entry("value", "value", autoscaler.text_of(name), placeholder=default)
        super().__init__(view, SETTINGS[name].title, [entry])
        self._setting = name

    def commands(self, values: Values) -> list[Command]:
        return [parse_setting(f"{self._setting}={values['value']}")]
