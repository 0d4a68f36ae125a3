"""What a layout or a cluster keeps is always what it would work out afresh."""

import random

from sandbox.cluster.cluster import Cluster
from sandbox.cluster.layout import Layout
from sandbox.cluster.pods import Pod
from sandbox.model.value import replace
from tests.scheduler.clusters import random_node, random_shape


def summary(state):
    return state.node, list(state.pods)


def kept_summaries(layout, key, looked_at):
    def revise(before, changed):
        names = layout.states if before is None else changed
        looked_at.extend(names)
        return (before or {}) | {name: summary(layout.states[name]) for name in names}

    return layout.state_table(key, revise)


def change(rng, layout, shape, number):
    name = rng.choice(list(layout.states))
    pods = list(layout.states[name].pods.values())
    roll = rng.random()
    if roll < 0.1:
        layout.put_node(random_node(rng, f"n{number}", False))
    elif roll < 0.15 and len(layout.states) > 1:
        layout.drop_node(name)
    elif roll < 0.25:
        layout.put_node(replace(layout.states[name].node, cordoned=rng.random() < 0.5))
    elif roll < 0.5 and pods:
        layout.unplace(rng.choice(pods), name)
    else:
        layout.place(Pod(f"default/p{number}", shape), name)


def test_a_state_table_follows_every_change_in_each_copy():
    for seed in range(60):
        rng = random.Random(seed)
        shape = random_shape(rng)
        layouts = [Layout()]
        layouts[0].put_node(random_node(rng, "first", False))
        for number in range(200):
            layout = rng.choice(layouts)
            change(rng, layout, shape, number)
            if rng.random() < 0.05:
                layouts.append(layout.copy())
            if rng.random() < 0.4:
                kept = kept_summaries(layout, rng.choice("ab"), looked_at=[])
                fresh = {name: summary(state) for name, state in layout.states.items()}
                assert list(kept.items()) == list(fresh.items()), seed


def test_a_state_table_looks_again_only_at_the_nodes_that_changed():
    rng = random.Random(0)
    layout = Layout()
    for number in range(5):
        layout.put_node(random_node(rng, f"n{number}", False))
    kept_summaries(layout, "a", looked_at=[])
    layout.place(Pod("default/p", random_shape(rng)), "n3")
    looked_at = []
    kept_summaries(layout.copy(), "a", looked_at)
    assert looked_at == ["n3"]


def test_a_pools_fact_stands_until_one_of_its_own_nodes_changes():
    rng = random.Random(0)
    cluster = Cluster()
    for name, pool in (("a1", "a"), ("a2", "a"), ("b1", "b")):
        cluster.put_node(replace(random_node(rng, name, False), pool=pool))

    def names_in(holder, pool):
        return holder.pool_fact(pool, "names", lambda nodes: [node.name for node in nodes])

    of_b = names_in(cluster, "b")
    assert names_in(cluster, "a") == ["a1", "a2"]
    before = cluster.copy()
    cluster.drop_node("a1")
    assert names_in(cluster, "a") == ["a2"]
    assert names_in(cluster, "b") is of_b

    cluster.put_node(replace(cluster.nodes["a2"], pool="b"))
    assert (names_in(cluster, "a"), names_in(cluster, "b")) == ([], ["b1", "a2"])
    assert (names_in(before, "a"), names_in(before, "b")) == (["a1", "a2"], ["b1"])
