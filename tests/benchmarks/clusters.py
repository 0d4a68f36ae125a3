"""Large clusters as Setups. `share` is 1 for the full size and 0.1 for a tenth."""

from sandbox.engine.setup import Setup
from sandbox.kinds import Deployment, Object, PodObject, Pool, Ref
from sandbox.kinds.pool import Spec
from sandbox.model import keys
from sandbox.model.frozen import FrozenMap
from sandbox.model.pod import Container, PodSpec, PodTerm, Spread, Template
from sandbox.model.quantity import CPU, GI, MEMORY, MI
from sandbox.model.resources import Resources
from sandbox.model.selectors import Selector

ZONES = ("zone-a", "zone-b", "zone-c")


def pool_of(name: str, cores: int, gib: int, zones: tuple[str, ...] = ("",)) -> Pool:
    size = Resources(cores * 1000, gib * GI, 100 * GI, 110)
    return Pool(name, tuple(Spec("", size, size, zone) for zone in zones))


def template(app: str, cpu_milli: int, memory_mib: int, apart: bool = False) -> Template:
    """With `apart`, its pods spread over the zones and never share a node."""
    labels = FrozenMap({"app": app})
    spec = PodSpec(
        (Container("app", requests=FrozenMap({CPU: cpu_milli, MEMORY: memory_mib * MI})),)
    )
    if apart:
        own = Selector.of(labels)
        spec = spec._replace(
            spread=(Spread(keys.ZONE, own),), anti_affinity=(PodTerm(keys.HOSTNAME, own),)
        )
    return Template(spec, labels)


def deployment(
    name: str, replicas: int, cpu_milli: int, memory_mib: int, apart: bool = False
) -> Deployment:
    made = template(name, cpu_milli, memory_mib, apart)
    ref = Ref("Deployment", "default", name)
    return Deployment(ref, made, replicas=replicas, selector=Selector.of(made.labels))


def full_size(share: float = 1) -> Setup:
    """150,000 pods of 3,000 Deployments, for 5,000 nodes, which they fill to about two thirds."""
    workloads = (
        deployment(f"app{n}", 50, 100 + 50 * (n % 11), 256 * (1 + n % 7))
        for n in range(int(3000 * share))
    )
    return Setup(
        "full-size",
        settings=FrozenMap({"max-nodes-total": "0"}),
        pools=((pool_of("general", 16, 64, ZONES), int(5000 * share)),),
        objects=tuple(workloads),
    )


def kept_apart(share: float = 1) -> Setup:
    """30,000 pods of 600 Deployments, with zone spread and anti-affinity, for 1,000 nodes."""
    workloads = (
        deployment(f"app{n}", 50, 100 + 50 * (n % 11), 256 * (1 + n % 7), apart=True)
        for n in range(int(600 * share))
    )
    return Setup(
        "kept-apart",
        pools=((pool_of("general", 16, 64, ZONES), int(1000 * share)),),
        objects=tuple(workloads),
    )


def under_used(share: float = 1, profile: str = "cce") -> Setup:
    """1,000 nodes with 30 running pods each: 300 at 19% of their CPU, and the others at 75%."""
    nodes = int(1000 * share)
    pods: list[Object] = []
    for node in range(nodes):
        stem, size = ("low", (100, 256)) if node < nodes * 0.3 else ("high", (400, 1024))
        for slot in range(30):
            owner = Ref("ReplicaSet", "default", f"{stem}-{node // 100}-{slot}")
            ref = Ref("Pod", "default", f"{owner.name}-n{node}")
            pods.append(
                PodObject(ref, template(owner.name, *size), owner=owner, node_name=f"a-{node + 1}")
            )
    return Setup(
        "under-used",
        profile=profile,
        settings=FrozenMap({"expander": "least-waste"}),
        pools=((pool_of("a", 16, 64), nodes),),
        objects=tuple(pods),
    )


def rush(share: float = 1) -> list[Deployment]:
    """5,000 pods of 50 Deployments, in sizes from half a core to four."""
    return [
        deployment(f"new-{n}", int(100 * share), 500 * (1 + n % 8), 1024 * (1 + n % 5))
        for n in range(50)
    ]
