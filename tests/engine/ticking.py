"""The slow way to run an engine, which every shortcut is compared with."""

from unittest import mock

from sandbox.autoscalers.scale_in import survey
from sandbox.autoscalers.scale_in.quick_trial import QuickTrial, TooHard
from sandbox.cluster.node_facts import NodeFacts
from sandbox.cluster.state_tables import StateTables
from sandbox.engine.hpas.sleep import Sleep
from sandbox.model.moments import Stage


def tick(engine, until_s):
    """Every second, every sync and every scan, with nothing taken as known from the last."""
    # Every trial drain takes the whole scheduler.
    with (
        mock.patch.object(QuickTrial, "drain", side_effect=TooHard),
        mock.patch.object(survey, "is_sure_to_fit", return_value=False),
    ):
        while True:
            while engine.state.stage is not Stage.DONE:
                engine.step_phase()
            if engine.now >= until_s:
                return
            _forget(engine.state)
            engine.enter(engine.now + 1)


def _forget(state):
    cluster = state.cluster
    state.pairs_scheduled = 0
    state.autoscaler.kept_waits = None
    cluster.touch()
    cluster.room_version += 1
    cluster.kept_allowances.clear()
    cluster._pool_facts.clear()
    cluster.layout._node_facts = NodeFacts()
    cluster.layout._state_tables = StateTables()
    for node_state in cluster.layout.states.values():
        node_state.dossier = node_state.row = None
    cluster.touched = dict.fromkeys(hpa.target for hpa in cluster.hpas())
    sleeps = state.hpa_roster.sleeps
    for ref, sleep in sleeps.items():
        sleeps[ref] = Sleep(sleep.inputs, sleep.synced_s, wake_s=0)
