"""A fix that is reported as working does work when its words are typed."""

import random
from collections import Counter
from enum import StrEnum

import pytest

from sandbox.autoscalers.profiles import PROFILES
from sandbox.autoscalers.reasons import Blocker
from sandbox.explain.autoscaler.scale_in import LABELS
from sandbox.explain.diagnosis.causes import Cause, CauseKind, Culprit
from sandbox.explain.diagnosis.changes import Risk, RiskKind
from sandbox.explain.diagnosis.findings import Outcome
from sandbox.explain.diagnosis.wording import cause_text, outcome_text, risk_text
from sandbox.kinds import Ref
from sandbox.model import keys
from sandbox.model.value import replace
from sandbox.simulation import fixes
from sandbox.simulation.fixes import diagnose
from sandbox.simulation.running import Stopped
from tests.helpers import budget, do, engine_of, pod, pool, run_out, scenario, workload
from tests.scenario.small_dumps import POOL_LABELS, TROUBLES, troubled


def pending(engine):
    return Counter(engine.state.cluster.pods[key].owner for key in engine.state.cluster.pending)


def checked(*objects):
    """The working fixes by cause, each typed into a cluster that is loaded afresh."""
    found = diagnose(engine_of(*objects, until=0))
    proofs = {cause_text(f.cause): f.proof for f in found.findings if f.proof and f.proof.works}
    alone = engine_of(*objects)
    run_out(alone)
    for proof in [*proofs.values(), *filter(None, [found.together])]:
        engine = engine_of(*objects, until=proof.at_s)
        do(engine, *proof.words)
        run_out(engine)
        assert len(alone.state.cluster.nodes) - len(engine.state.cluster.nodes) == proof.fewer
        assert len(alone.state.cluster.pending) - len(engine.state.cluster.pending) == proof.placed
        assert pending(engine) <= pending(alone)
        assert (
            set(proof.freed) == alone.state.cluster.nodes.keys() - engine.state.cluster.nodes.keys()
        )
    return {name: " && ".join(proof.words) for name, proof in proofs.items()}


@pytest.mark.parametrize(
    ("provider", "trouble", "words"),
    [
        (
            "eks",
            "system pod",
            ["create pdb acmedns -n kube-system --selector=app=acmedns --max-unavailable=1"],
        ),
        ("cce", "system pod", ["cordon acme-n2", "delete pod/"]),
        ("gke", "daemon without room", ["system-node-critical"]),
        ("aks", "one replica under a budget", ["poddisruptionbudget/acmedb|--replicas=2"]),
        ("eks", "scratch volume", ['safe-to-evict-local-volumes":"acmescratch"']),
        ("gke", "as large as the machine", ["--requests=cpu=1900m"]),
        ("cce", "bare pod", ["annotate pod/acmedebug -n acmeshop"]),
        ("eks", "two causes", ['safe-to-evict":null', "poddisruptionbudget/acmedb|--replicas=2"]),
    ],
)
def test_each_known_trouble_gets_its_fix(provider, trouble, words):
    fix = next(iter(checked(*troubled(provider, trouble)).values()))
    for choices in words:
        assert any(choice in fix for choice in choices.split("|"))


@pytest.mark.parametrize("provider", POOL_LABELS)
def test_no_provider_is_told_of_a_fix_that_fails(provider):
    working = [checked(*troubled(provider, trouble)) for trouble in TROUBLES]
    # Karpenter's nodes are not this autoscaler's to add or remove.
    assert any(working) == (provider != "karpenter")


def test_fixes_work_in_random_clusters():
    working = 0
    for seed in range(25):
        rng = random.Random(seed)
        objects = [
            scenario(
                pool(nodes=4, min=rng.choice((0, 3)), max=5),
                profile=rng.choice(("cce", "upstream-1.37")),
            )
        ]
        for name in "abcd":
            marks = {keys.SAFE_TO_EVICT: "false"} if rng.random() < 0.3 else None
            volumes = [{"name": "tmp", "emptyDir": {}}] if rng.random() < 0.3 else None
            cpu = rng.choice(("200m", "200m", "700m", "2500m"))
            objects.append(workload(name, rng.randint(1, 3), cpu, marks=marks, volumes=volumes))
            if rng.random() < 0.3:
                objects.append(budget(name, maxUnavailable=0))
        working += len(checked(*objects))
    assert working > 15


@pytest.mark.parametrize(
    ("limits", "settings", "words"),
    [
        ({"max": 1}, {}, "pool std --max=3"),
        ({"max": 2}, {}, "pool std --max=3"),
        ({}, {"max-nodes-total": "1"}, "set max-nodes-total=3"),
        ({"max": 1}, {"cores-total": "2:4"}, "pool std --max=3 && set cores-total=2:12"),
        (
            {},
            {"scale-up-unscheduled-pod-enabled": "false"},
            "set scale-up-unscheduled-pod-enabled=true",
        ),
        ({}, {"expendable-pods-priority-cutoff": "1"}, "set expendable-pods-priority-cutoff=0"),
    ],
)
def test_the_limits_that_keep_pods_pending_are_raised_just_enough(limits, settings, words):
    found = checked(scenario(pool(nodes=1, **limits), settings=settings), workload("web", 3, "3"))
    assert found["lack of a node for deployment/web"] == words


def test_a_fix_that_only_makes_another_pod_wait_does_not_work():
    objects = [pod("big-1", "3900m", node="std-1"), workload("agent", cpu="200m", kind="DaemonSet")]
    (finding,) = diagnose(engine_of(scenario(pool(nodes=1)), *objects, until=0)).findings
    assert not finding.proof.works
    assert finding.proof.outcome is Outcome.STRANDS_PODS
    assert outcome_text(finding.proof) == "it leaves pods of replicaset/big pending"


def test_a_minimum_that_is_reached_only_later_is_a_cause():
    assert checked(scenario(pool(nodes=4, min=2))) == {
        "the minimum of pool std": "pool std --min=0"
    }


def test_a_trial_in_a_large_cluster_stops_once_it_has_clearly_worked(monkeypatch):
    monkeypatch.setattr(fixes, "LARGE", 30)
    engine = engine_of(scenario(pool(nodes=30, min=30, max=30)), until=0)
    (short,), (whole,) = (
        diagnose(engine, thorough=thorough).findings for thorough in (False, True)
    )
    assert (short.proof.fewer, len(short.proof.freed), whole.proof.fewer) == (10, 10, 30)
    assert "more may leave" in outcome_text(short.proof)
    assert not whole.proof.cut_short


def test_the_caller_can_stop_a_diagnosis():
    with pytest.raises(Stopped):
        diagnose(engine_of(scenario(pool(nodes=2)), pod("lone", owner=None)), go_on=lambda: False)


def test_one_cause_gathers_every_node_that_it_blocks():
    pods = [pod("busy-1", "3", node="std-1"), pod("db-1", node="std-2"), pod("db-2", node="std-3")]
    engine = engine_of(scenario(pool(nodes=3)), *pods, budget("db", maxUnavailable=0), until=0)
    cause = diagnose(engine).findings[0].cause
    assert cause.culprit == Culprit(CauseKind.BUDGET, Ref("PodDisruptionBudget", "default", "db"))
    assert cause.nodes == ("std-2", "std-3")
    assert cause.concerns(Ref.parse("node/std-2"))
    assert cause.concerns(Ref.parse("pod/db-2"))
    assert not cause.concerns(Ref.parse("node/std-1"))


def test_every_cause_and_every_risk_has_words_of_its_own():
    subject = Ref("Deployment", "shop", "web")
    causes = {cause_text(Cause(Culprit(kind, subject))) for kind in CauseKind}
    risks = {risk_text(Risk(kind)) for kind in RiskKind}
    assert (len(causes), len(risks)) == (len(CauseKind), len(RiskKind))


def test_a_rule_that_the_diagnosis_does_not_know_is_still_blamed(monkeypatch):
    class NewReason(StrEnum):
        LEASED = "Leased"

    def leased(situation, state):
        return Blocker(NewReason.LEASED) if state.node.name == "std-2" else None

    cce = PROFILES["cce"]
    rules = replace(cce.scale_in, node_rules=(*cce.scale_in.node_rules, leased))
    monkeypatch.setitem(PROFILES, "cce", replace(cce, scale_in=rules))
    monkeypatch.setitem(LABELS, NewReason.LEASED, "leased")

    [finding] = diagnose(engine_of(scenario(pool(nodes=2)), until=0)).findings
    assert (cause_text(finding.cause), finding.cause.nodes) == ('the rule "leased"', ("std-2",))
