"""Copies of a cluster share their parts until one writes. No write may show in another copy."""

import random
from collections import Counter

from sandbox.cluster.cluster import Cluster
from sandbox.cluster.index import Index
from sandbox.cluster.pods import Pod
from sandbox.kinds import Ref
from sandbox.model.selectors import Selector
from tests.scheduler.clusters import APPS, random_node, random_shape

OWNERS = [
    None,
    *(Ref("DaemonSet" if app == "cache" else "Deployment", "default", app) for app in APPS),
]


def test_copies_of_an_index_behave_as_separate_dicts():
    for seed in range(50):
        rng = random.Random(seed)
        pairs = [(Index(), {})]
        for step in range(150):
            index, plain = rng.choice(pairs)
            group, key, action = rng.randrange(3), rng.randrange(3), rng.random()
            if action < 0.08:
                pairs.append((index.copy(), dict(plain)))
            elif action < 0.15:
                assert index.take(group) == {
                    k: plain.pop((g, k)) for g, k in list(plain) if g == group
                }
            elif action < 0.5 and (group, key) in plain:
                index.drop(group, key)
                del plain[group, key]
            else:
                index.put(group, key, step)
                plain[group, key] = step
        for index, plain in pairs:
            assert {
                (group, key): value for group in index for key, value in index[group].items()
            } == plain
            assert set(index) == {group for group, _ in plain}


def assert_holds_just(cluster, nodes, pods):
    """Every total and index is what counting afresh gives."""
    layout = cluster.layout
    assert (cluster.nodes, cluster.pods) == (nodes, pods)
    assert {name: state.node for name, state in layout.states.items()} == nodes
    assert layout.node_fact("names", lambda: sorted(layout.states)) == sorted(nodes)
    assert set(cluster.pending) == {key for key, pod in pods.items() if not pod.node}
    placed = [pod for pod in pods.values() if pod.node]
    assert set(layout.stopping) == {pod.key for pod in placed if pod.gone_s is not None}
    for name, state in layout.states.items():
        own = [pod for pod in placed if pod.node == name]
        assert state.pods == {pod.key: pod for pod in own}
        assert [state.cpu, state.memory, state.storage] == [
            sum(getattr(p.shape.request, name) for p in own)
            for name in ("cpu_milli", "memory_bytes", "storage_bytes")
        ]
        assert [state.scoring_cpu, state.scoring_memory] == [
            sum(getattr(p.shape.scoring, name) for p in own)
            for name in ("cpu_milli", "memory_bytes")
        ]
        assert state.extended == sum(
            (Counter(pod.shape.request.extended) for pod in own), Counter()
        )
        assert state.daemon_pods() == [pod for pod in state.pods.values() if pod.daemon_or_mirror]
        assert sorted(state.ports) == sorted(
            (pod.key, port) for pod in own for port in pod.shape.ports
        )
    for owner in OWNERS[1:]:
        assert set(cluster.owned[owner]) == {key for key, pod in pods.items() if pod.owner == owner}
        shapes = layout.selected(Selector.of({"app": owner.name}))
        found = {key: node for shape in shapes for key, node in layout.placed[shape].items()}
        assert found == {
            pod.key: pod.node for pod in placed if pod.shape.labels["app"] == owner.name
        }


def test_copies_of_a_cluster_never_see_each_others_changes():
    for seed in range(30):
        rng = random.Random(seed)
        shapes = [random_shape(rng) for _ in range(6)]
        worlds = [(Cluster(), {}, {})]
        for _ in range(120):
            cluster, nodes, pods = rng.choice(worlds)
            name, key, action = (
                f"n{rng.randrange(4)}",
                f"default/p{rng.randrange(12)}",
                rng.random(),
            )
            if action < 0.06:
                worlds.append((cluster.copy(), dict(nodes), dict(pods)))
            elif action < 0.25:
                nodes[name] = random_node(rng, name)
                cluster.put_node(nodes[name])
            elif action < 0.32 and name in nodes:
                for pod in cluster.pods_on(name):
                    cluster.drop_pod(pods.pop(pod.key).key)
                cluster.drop_node(nodes.pop(name).name)
            elif action < 0.45 and key in pods:
                cluster.drop_pod(pods.pop(key).key)
            else:
                home, gone_s = rng.choice(["", *nodes]), rng.choice((None, None, 5))
                pods[key] = Pod(key, rng.choice(shapes), rng.choice(OWNERS), home, gone_s=gone_s)
                cluster.put_pod(pods[key])
            assert_holds_just(*rng.choice(worlds))
