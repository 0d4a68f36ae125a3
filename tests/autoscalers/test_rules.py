"""A rule in a profile's list is all that the scan and the explanation need."""

import pytest

from sandbox.autoscalers import reasons
from sandbox.autoscalers.profiles import PROFILES
from sandbox.autoscalers.reasons import Limit, LimitKind, Reason
from sandbox.autoscalers.scale_in import pod_rules
from sandbox.explain.answers import why_node
from sandbox.explain.autoscaler import scale_in, scale_out
from sandbox.explain.view import View
from sandbox.model.value import replace
from tests.helpers import engine_of, events, pod, pool, scenario, workload


def pinned_by_label(situation, pod, left):
    if pod.shape.labels.get("app") == "ledger":
        return pod_rules.blocks(Reason.NOT_SAFE, pod)
    return pod_rules.NO_OBJECTION


def with_a_ledger():
    pods = pod("busy-1", "3", node="std-1"), pod("ledger-1", node="std-2")
    return engine_of(scenario(pool(nodes=2)), *pods, until=700)


def test_a_rule_added_to_a_profile_blocks_and_is_explained(monkeypatch):
    assert events(with_a_ledger(), "ScaleIn") == [610]

    cce = PROFILES["cce"]
    rules = replace(cce.scale_in, pod_rules=(*cce.scale_in.pod_rules, pinned_by_label))
    monkeypatch.setitem(PROFILES, "cce", replace(cce, scale_in=rules))
    engine = with_a_ledger()
    assert events(engine, "ScaleIn") == []
    assert events(engine, "Blocked", "node") == [(0, "std-2")]
    [blocker] = why_node(View(engine.state), engine.state.cluster.nodes["std-2"]).blockers
    assert (blocker.reason, blocker.pod) == (Reason.NOT_SAFE, "default/ledger-1")


def test_every_reason_has_a_label_of_its_own():
    assert len({scale_in.LABELS[reason] for reason in Reason}) == len(Reason)


@pytest.mark.parametrize(
    ("kinds", "value_of", "text_of"),
    [
        (reasons.IgnoredKind, reasons.Ignored, scale_out.ignored_text),
        (LimitKind, lambda kind: Limit(kind, 3), scale_out.limit_text),
        (
            reasons.Cooldown,
            lambda kind: reasons.Wait(reasons.WaitKind.COOLDOWN, cooldown=kind),
            scale_in.wait_subject,
        ),
    ],
    ids=["ignored pods", "limits", "cooldowns"],
)
def test_every_kind_has_words_of_its_own(kinds, value_of, text_of):
    assert len({text_of(value_of(kind)) for kind in kinds}) == len(kinds)


def test_the_limits_in_the_way_are_raised_just_enough():
    settings = {"max-nodes-total": 2, "cores-total": 9, "max-nodes-per-scaleup": 1}
    cluster = scenario(pool(max=1), pool("tiny", cpu=1), settings=settings)
    engine = engine_of(cluster, workload("web", 3, "3"))
    pods = list(engine.state.cluster.pods.values())
    std, tiny = View(engine.state).review.prospects(pods)
    assert std.raised == (
        Limit(LimitKind.POOL_MAXIMUM, 3),
        Limit(LimitKind.NODES, 3),
        Limit(LimitKind.CORES, 12),
    )
    assert (std.fits, tiny.fits) == (True, False)
