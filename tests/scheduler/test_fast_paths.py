"""Every fast path, held against the plain implementation on seeded random clusters."""

import random
from functools import partial

import pytest

from sandbox.autoscalers.autoscaler import ClusterAutoscaler
from sandbox.autoscalers.scale_in.drain import Trial
from sandbox.autoscalers.scratch import FirstFit
from sandbox.cluster.cluster import Cluster
from sandbox.cluster.layout import Layout
from sandbox.cluster.pods import Pod, shape_of
from sandbox.commands import Apply
from sandbox.engine import scheduling
from sandbox.engine.engine import Engine
from sandbox.engine.setup import Setup
from sandbox.events import EventType
from sandbox.kinds import Deployment, InferredOwner, Ref
from sandbox.model.cron import DEFAULT_START
from sandbox.model.frozen import EMPTY
from sandbox.model.value import replace
from sandbox.scheduler.board import Board
from sandbox.scheduler.filters import Fit
from sandbox.scheduler.misfits import unschedulable
from sandbox.scheduler.refusals import Refusal
from sandbox.scheduler.scores import PlainChooser, Scoring
from sandbox.scheduler.shortlist import Shortlist
from sandbox.scheduler.spreading import DefaultSpreads
from tests.helpers import fingerprint, run_to
from tests.scheduler.clusters import random_layout, random_node, random_run, random_shape


def default_spreads(rng, pod):
    """Mostly those of a ReplicaSet's pod, and otherwise none."""
    cluster = Cluster()
    owner = Ref(rng.choice(("ReplicaSet", "ReplicaSet", "Job")), "default", "owner")
    cluster.put_workload(InferredOwner(owner, pod.shape.template))
    return DefaultSpreads(cluster).of(replace(pod, owner=owner))


@pytest.mark.parametrize("first_seed", range(0, 300, 100))
def test_the_shortlist_chooses_what_scoring_every_node_chooses(first_seed):
    placed = refused = 0
    for seed in range(first_seed, first_seed + 100):
        rng, layout = random_layout(seed)
        scoring = Scoring(
            rng.random() < 0.3, [name for name in layout.states if rng.random() < 0.2]
        )
        board = Board(layout, scoring)
        for run in range(5):
            pods = random_run(rng, f"run{run}")
            fit = partial(Fit, layout, defaults=default_spreads(rng, pods[0]))
            fast = Shortlist(board, fit(pods[0]))
            for pod in pods:
                node = fast.choose()
                # A new Fit each time, to check the tables that the fast one keeps up too.
                assert node == PlainChooser(fit(pod), scoring).choose(), (seed, pod.key)
                if node is None:
                    refused += 1
                    break
                layout.place(pod, node)
                board.changed(node)
                fast.placed(node)
                placed += 1
    assert placed > 1000
    assert refused > 50


def test_a_batch_goes_where_its_pods_would_go_one_by_one():
    longest = batched = spread = 0
    for seed in range(300):
        rng, layout = random.Random(seed), Layout()
        is_large = seed % 3 == 0
        for number in range(rng.randint(1, 40 if is_large else 10)):
            node = random_node(rng, f"n{number}")
            # Among so many, some soft taint would always rule the batch out.
            layout.put_node(replace(node, taints=()) if is_large else node)
        scoring = Scoring(rng.random() < 0.3)
        board = Board(layout, scoring)
        for run in range(5):
            shape = random_shape(rng)
            spec = shape.spec._replace(affinity=(), anti_affinity=(), spread=())
            pod, wanted = (
                Pod("", shape_of("default", shape.template._replace(spec=spec))),
                rng.choice((1, 5, 20, 80)),
            )
            defaults = default_spreads(rng, pod)
            fit = partial(Fit, layout, pod, defaults=defaults)
            nodes = board.take_run(fit(), wanted)
            spread += len(nodes) * bool(defaults)
            for number, node in enumerate(nodes):
                assert node == PlainChooser(fit(), scoring).choose(), (seed, run, number)
                layout.place(replace(pod, key=f"default/run{run}-{number}"), node)
            if 0 < len(nodes) < wanted:
                assert PlainChooser(fit(), scoring).choose() is None
            longest, batched = max(longest, len(nodes)), batched + len(nodes)
    assert longest == 80
    assert min(spread, batched - spread) > 1000


def test_the_board_counts_refusals_as_trying_every_node_does():
    short = full = 0
    for seed in range(100):
        rng, layout = random_layout(seed)
        board = Board(layout, Scoring())
        for number in range(30):
            pod = random_run(rng, f"run{number}")[0]
            why = unschedulable(layout, pod)
            assert unschedulable(layout, pod, board.shortfalls) == why, seed
            if board.is_full_for(pod.shape):
                assert why, seed
                full += 1
            if why and any(count.refusal is Refusal.INSUFFICIENT for count in why.counts):
                short += 1
            node = rng.choice(list(layout.states))
            layout.place(pod, node)
            board.changed(node)
    assert min(short, full) > 100


def test_a_trial_drain_moves_pods_as_a_plain_search_would():
    kept = stuck = 0
    for seed in range(200):
        rng, layout = random_layout(seed)
        plain, names = layout.copy(), list(layout.states)
        autoscaler = ClusterAutoscaler("cce", EMPTY, calendar=DEFAULT_START, most_nodes=100)
        trial = Trial(autoscaler.situation(Cluster(), 0), layout, [])
        for name in rng.sample(names, len(names)):
            pods, tried, moves = trial.movable(name), plain.copy(), []
            for pod in pods:
                tried.unplace(pod, name)
            for pod in pods:
                fit = Fit(tried, pod)
                others = (n for n in names if n != name and n not in trial.homes.closed)
                home = next((n for n in others if not fit.refusal(tried.states[n])), None)
                if not home:
                    break
                tried.place(pod, home)
                moves.append((pod, home))
            outcome = trial.lift(name, pods)
            assert (outcome.moves, bool(outcome.stuck)) == (moves, len(moves) < len(pods)), seed
            if outcome.stuck:
                trial.undo(name, pods, outcome)
                stuck += 1
            else:
                trial.keep(name, pods)
                plain, kept = tried, kept + len(moves)
    assert min(kept, stuck) > 100


def test_a_whole_run_is_the_same_with_and_without_the_shortlist(monkeypatch):
    preempted = 0
    for seed in range(30):
        rng = random.Random(seed)
        objects = [random_node(rng, f"n{number}") for number in range(8)]
        for number in range(8):
            shape = random_shape(rng)
            template = shape.template._replace(
                spec=shape.spec._replace(priority=number // 4 * shape.priority)
            )
            ref = Ref("Deployment", "default", f"app{number}")
            objects.append(Deployment(ref, template, replicas=rng.randint(1, 12)))
        ends = []
        for pairs in (0, 10**9):
            monkeypatch.setattr(scheduling, "FAST_FROM_PAIRS", pairs)
            engine = Engine(Setup("random", objects=tuple(objects[:12])))
            engine.submit([Apply(later) for later in objects[12:]])
            run_to(engine, 60)
            ends.append(fingerprint(engine))
        assert ends[0] == ends[1], seed
        preempted += engine.state.log.counts.get(EventType.PREEMPTED, 0)
    assert preempted


def test_the_quick_check_agrees_with_the_filters_that_explain():
    reasons = set()
    lacking = set()
    for seed in range(150):
        rng, layout = random_layout(seed)
        for run in range(4):
            fit = Fit(layout, random_run(rng, f"run{run}")[0])
            for state in layout.states.values():
                refusal = fit.refusal(state)
                assert fit.allows(state) == (not refusal), (seed, refusal)
                beyond_room = not refusal or refusal == fit.surroundings_refusal(state)
                assert fit.has_room(state) == beyond_room, (seed, refusal)
                reasons.add(refusal)
                lacking.update(shortage.resource for shortage in fit.shortages(state))
                if not refusal and not fit.topology:
                    filling = state.copy()
                    for number in range(min(20, fit.copies_on(state))):
                        assert not fit.refusal(filling), seed
                        filling.add(Pod(f"default/copy{number}", fit.shape))
    assert reasons == {None, *Refusal} - {Refusal.NOT_NAMED}  # no random pod names its node
    assert len(lacking) >= 4


def test_first_fit_with_cursors_finds_what_a_search_from_the_start_finds():
    found = undone = 0
    for seed in range(150):
        rng, layout = random_layout(seed)
        order = rng.sample(list(layout.states), len(layout.states))
        homes = FirstFit(layout, order)
        kinds = [random_run(rng, "kind")[0] for _ in range(3)]
        for trial in range(10):
            homes.begin()
            besides, moves = rng.choice(order), []
            for number in range(rng.randint(1, 8)):
                pod = replace(rng.choice(kinds), key=f"default/p{trial}-{number}")
                fit = Fit(layout, pod)
                open_ = (name for name in order if name != besides and name not in homes.closed)
                home = homes.find(Fit(layout, pod, scored=False), besides)
                assert home == next(
                    (name for name in open_ if not fit.refusal(layout.states[name])), None
                ), seed
                if home:
                    layout.place(pod, home)
                    moves.append((pod, home))
            found += len(moves)
            if rng.random() < 0.6:
                for pod, home in moves:
                    layout.unplace(pod, home)
                homes.undone()
                undone += len(moves)
            else:
                homes.closed.add(besides)
    assert found > undone > 1000
