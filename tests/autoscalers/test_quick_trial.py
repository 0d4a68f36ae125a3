"""The quick trial, and counting room, agree with the whole trial, or else give up."""

import random
from collections import Counter

import pytest

from sandbox.autoscalers.autoscaler import ClusterAutoscaler
from sandbox.autoscalers.scale_in.ample_room import has_ample_room
from sandbox.autoscalers.scale_in.drain import Trial
from sandbox.autoscalers.scale_in.quick_trial import QuickTrial, TooHard
from sandbox.cluster.cluster import Cluster
from sandbox.cluster.layout import Layout
from sandbox.cluster.pods import Pod, shape_of
from sandbox.kinds import Node
from sandbox.model import keys
from sandbox.model.cron import DEFAULT_START
from sandbox.model.frozen import EMPTY, FrozenMap
from sandbox.model.pod import Container, PodSpec, PodTerm, Spread
from sandbox.model.resources import Resources
from sandbox.model.selectors import Selector
from tests.scheduler.clusters import random_node, random_shape


def keeping_to_itself(rng, app):
    """With terms about its own pods alone, as most real ones have."""
    template = random_shape(rng).template
    labels = FrozenMap({"app": app})
    own = Selector.of(labels)
    honours = {"honor_affinity": rng.random() < 0.5, "honor_taints": rng.random() < 0.5}
    spread = Spread(keys.ZONE, own, max_skew=rng.choice((1, 2)), **honours)
    spec = template.spec._replace(
        affinity=(),
        anti_affinity=rng.choice([(), (PodTerm(keys.HOSTNAME, own),)]),
        spread=rng.choice([(), (spread,)]),
    )
    return shape_of("default", template._replace(spec=spec, labels=labels))


def random_cluster(rng):
    layout = Layout()
    odd_hosts = rng.random() < 0.1
    for number in range(rng.randint(3, 40)):
        layout.put_node(random_node(rng, f"n{number}", odd_hosts))
    names = list(layout.states)
    shapes = [keeping_to_itself(rng, f"own{number}") for number in range(rng.randint(0, 4))]
    shapes += [random_shape(rng) for _ in range(rng.choice((0, 0, 2)) if shapes else 3)]
    for number in range(rng.randint(1, 2 * len(names))):
        gone_s = 5 if rng.random() < 0.1 else None
        layout.place(
            Pod(f"default/p{number}", rng.choice(shapes), gone_s=gone_s), rng.choice(names)
        )
    return layout


@pytest.mark.parametrize("profile", ["cce", "upstream-1.37"])
def test_it_moves_pods_as_the_whole_trial_does(profile):
    moved = spread = apart = again = gave_up = 0
    autoscaler = ClusterAutoscaler(profile, EMPTY, calendar=DEFAULT_START, most_nodes=100)
    situation = autoscaler.situation(Cluster(), 0)
    for seed in range(700):
        rng = random.Random(seed)
        layout = random_cluster(rng)
        going = rng.sample(list(layout.states), len(layout.states) // 2)
        # A node whose recheck is due is drained, although it is no candidate.
        whole = Trial(situation, layout.copy(), [name for name in going if rng.random() < 0.6])
        leaves = situation.profile.scale_in.drained_node_leaves
        quick = QuickTrial(layout, whole.order, drained_node_leaves=leaves)
        for name in going:
            pods = whole.movable(name)
            try:
                quick.drain(name, pods)
            except TooHard:
                gave_up += 1
                break
            outcome = whole.lift(name, pods)
            whole.keep(name, pods)
            assert not outcome.stuck, seed
            assert all(pod in quick.arrivals.get(home, ()) for pod, home in outcome.moves), seed
            moved += len(pods)
            spread += sum(bool(pod.shape.spread) for pod in pods)
            apart += sum(pod.shape.repels for pod in pods)
            again += len(quick.arrivals.get(name, ()))
    assert min(moved, spread, apart, again, gave_up) > 50


def crowded_cluster(rng):
    """Small nodes in uneven zones, so that the count is often only just enough."""
    layout = Layout()
    zones = rng.choice(["a", "ab", "aab", "abc", "aaabc"])
    for number in range(rng.randint(4, 30)):
        size = Resources(rng.choice((1000, 2000, 4000)), 8 << 30, pods=rng.choice((3, 110)))
        labels = {keys.HOSTNAME: f"n{number}", keys.ZONE: rng.choice(zones)}
        node = Node(f"n{number}", size, size, FrozenMap(labels), cordoned=rng.random() < 0.1)
        layout.put_node(node)
    shapes = []
    for number in range(rng.randint(1, 4)):
        template = keeping_to_itself(rng, f"own{number}").template
        box = Container("app", "app", FrozenMap(cpu=rng.choice((300, 600, 1000))))
        spec = PodSpec((box,), anti_affinity=template.spec.anti_affinity)
        spec = spec._replace(spread=template.spec.spread)
        shapes.append(shape_of("default", template._replace(spec=spec)))
    for number in range(rng.randint(1, 2 * len(layout.states))):
        layout.place(Pod(f"default/p{number}", rng.choice(shapes)), rng.choice(list(layout.states)))
    return layout


@pytest.mark.parametrize("profile", ["cce", "upstream-1.37"])
@pytest.mark.parametrize("cluster", [random_cluster, crowded_cluster])
def test_where_the_count_says_so_every_pod_finds_a_node_that_stays(profile, cluster):
    outcomes = Counter()
    autoscaler = ClusterAutoscaler(profile, EMPTY, calendar=DEFAULT_START, most_nodes=100)
    situation = autoscaler.situation(Cluster(), 0)
    for seed in range(2500):
        rng = random.Random(seed)
        layout = cluster(rng)
        going = rng.sample(list(layout.states), rng.randint(1, len(layout.states) // 2))
        trial = Trial(situation, layout.copy(), going)
        moving = Counter(pod.shape for name in going for pod in trial.movable(name))
        if not moving:
            continue
        is_sure = has_ample_room(layout, moving, going)
        fits = True
        for name in going:
            pods = trial.movable(name)
            outcome = trial.lift(name, pods)
            trial.keep(name, pods)
            if outcome.stuck or any(home in going for _, home in outcome.moves):
                fits = False
                break
        assert fits or not is_sure, seed
        outcomes[is_sure, fits] += 1
    assert min(outcomes[True, True], outcomes[False, False]) > 50
