"""Claims, volumes, storage classes and attach limits, as the scheduler's filters need them.

A claim that the input says too little about is given the benefit of the doubt: its volume is taken
to be made where its first pod goes.
"""

from sandbox.cluster.index import Index
from sandbox.kinds import Claim, CsiNode, Node, PersistentVolume, Ref, StorageClass
from sandbox.kinds.volumes import ONE_POD, in_zones, volume_ref
from sandbox.model import keys
from sandbox.model.frozen import EMPTY, Labels
from sandbox.model.selectors import NodeTerm
from sandbox.model.value import Value, replace

StorageObject = Claim | PersistentVolume | StorageClass | CsiNode

ATTACHABLE = "attachable-volumes-csi-"  # and the driver: a limit among a node's allocatable


class Disk(Value):
    """What one claim asks of a node."""

    claim: str  # its key
    driver: str  # empty if that is not known, and then it counts towards no limit
    handle: str  # what tells it from the driver's other volumes
    exclusive: bool  # one pod at a time may use it
    bound: bool
    nodes: tuple[NodeTerm, ...] = ()  # where its volume is, or may be made; empty for anywhere
    places: Labels = EMPTY  # its volume's zone and region labels
    # While it is not bound:
    provisioned: bool = True  # a volume can be made for it
    free: tuple[PersistentVolume, ...] = ()  # those that it could take, the smallest first
    stuck: bool = False  # it should have been bound before any pod came, and is not


def reaches(node: Node, terms: tuple[NodeTerm, ...]) -> bool:
    return not terms or any(term.matches(node.name, node.labels) for term in terms)


class Storage:
    """Its copies share the tables until one of them writes."""

    def __init__(self) -> None:
        self.claims: dict[str, Claim] = {}  # by key
        self._volumes: dict[str, PersistentVolume] = {}
        self._classes: dict[str, StorageClass] = {}
        self._csi_nodes: dict[str, CsiNode] = {}
        self._taken: dict[str, None] = {}  # the volumes that a claim names, or once did
        self._untaken: Index[str, str, PersistentVolume] = Index()  # the others, by class
        self._shared = False

    def copy(self) -> "Storage":
        self._shared = True
        other = Storage.__new__(Storage)  # each scan makes one, and copy.copy is slow
        other.__dict__ = self.__dict__.copy()
        return other

    def _own(self) -> None:
        if self._shared:
            for name, table in vars(self).items():
                if isinstance(table, dict | Index):
                    setattr(self, name, table.copy())
            self._shared = False

    def put(self, item: StorageObject) -> None:
        self._own()
        name = item.ref.name
        match item:
            case Claim():
                self.claims[item.ref.key] = item
                if item.volume:
                    self._withdraw(item.volume)
                    self._taken[item.volume] = None
            case PersistentVolume():
                self._withdraw(name)
                self._volumes[name] = item
                if name not in self._taken:
                    self._untaken.put(item.storage_class, name, item)
            case StorageClass():
                self._classes[name] = item
            case CsiNode():
                self._csi_nodes[name] = item

    def drop(self, item: StorageObject) -> None:
        """A deleted claim's volume is released, which does not make it free for another."""
        self._own()
        name = item.ref.name
        match item:
            case Claim():
                del self.claims[item.ref.key]
            case PersistentVolume():
                self._withdraw(name)
                self._taken.pop(name, None)
                del self._volumes[name]
            case StorageClass():
                del self._classes[name]
            case CsiNode():
                del self._csi_nodes[name]

    def _withdraw(self, name: str) -> None:
        volume = self._volumes.get(name)
        if volume and name in self._untaken[volume.storage_class]:
            self._untaken.drop(volume.storage_class, name)

    def attach_limit(self, node: Node, driver: str) -> int | None:
        csi_node = self._csi_nodes.get(node.name)
        if csi_node and driver in csi_node.limits:
            return csi_node.limits[driver]
        return node.allocatable.extended.get(ATTACHABLE + driver)

    def attachment(self, claim: Claim) -> tuple[str, str]:
        """Its driver and its handle. An unbound claim counts as one volume of its class."""
        if volume := self._volumes.get(claim.volume):
            return volume.driver, volume.handle or claim.volume
        storage_class = self._class_of(claim)
        driver = storage_class.provisioner if storage_class else ""
        return driver, claim.volume or claim.ref.key

    def disk(self, claim: Claim) -> Disk:
        driver, handle = self.attachment(claim)
        disk = Disk(
            claim.ref.key,
            driver=driver,
            handle=handle,
            exclusive=ONE_POD in claim.modes,
            bound=bool(claim.volume),
        )
        if volume := self._volumes.get(claim.volume):
            return replace(disk, nodes=volume.nodes, places=volume.places)
        if disk.bound:
            return disk
        return self._unbound(disk, claim)

    def _unbound(self, disk: Disk, claim: Claim) -> Disk:
        storage_class = self._class_of(claim)
        if not storage_class:
            # Where the input has no classes at all, the one that it names may well wait for a pod.
            is_missing = not claim.storage_class or bool(self._classes)
            free = self._free_for(claim, claim.storage_class or "")
            return replace(
                disk, provisioned=not free, free=free, stuck=claim.seen_pending and is_missing
            )

        free = self._free_for(claim, storage_class.ref.name)
        has_no_source = not (storage_class.provisions or free)
        return replace(
            disk,
            nodes=storage_class.topologies,
            provisioned=storage_class.provisions,
            free=free,
            stuck=not storage_class.waits_for_pod and (claim.seen_pending or has_no_source),
        )

    def _class_of(self, claim: Claim) -> StorageClass | None:
        if claim.storage_class is not None:
            return self._classes.get(claim.storage_class)
        # Of several defaults, the newest stands.
        return next((each for each in reversed(self._classes.values()) if each.is_default), None)

    def _free_for(self, claim: Claim, class_name: str) -> tuple[PersistentVolume, ...]:
        suitable = [
            volume
            for volume in self._untaken[class_name].values()
            if volume.claim in (None, claim.ref)
            and volume.size_bytes >= claim.size_bytes
            and set(claim.modes) <= set(volume.modes)
        ]
        kept_for_it = [volume for volume in suitable if volume.claim]
        return tuple(sorted(kept_for_it or suitable, key=lambda volume: volume.size_bytes))

    def volume_for(self, claim: Claim, node: Node) -> PersistentVolume:
        """For an unbound claim whose first pod is on this node: a free one, or else a new one."""
        disk = self.disk(claim)
        for volume in disk.free:
            if reaches(node, volume.nodes):
                return volume
        zone = node.labels.get(keys.ZONE)
        ref = made_volume_ref(claim)
        return PersistentVolume(
            ref,
            nodes=in_zones(zone) if zone else (),
            driver=disk.driver,
            handle=ref.name if disk.driver else "",
        )


def made_volume_ref(claim: Claim) -> Ref:
    """The name of the volume that the sandbox makes for a claim."""
    return volume_ref(f"{claim.ref.namespace}-{claim.ref.name}")
