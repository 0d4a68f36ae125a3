"""One command on its way in, and the checks that several commands share."""

from typing import TypeVar

from sandbox.commands import NODES_ARE_MANAGED, Command, Refused
from sandbox.engine.edit_facts import Commanded
from sandbox.engine.objects.lookup import find
from sandbox.engine.state import State
from sandbox.kinds import Life, Node, Pool, Ref, Workload, node_ref, pool_ref
from sandbox.model.value import Value

T = TypeVar("T")


class Request(Value):
    state: State
    command: Command

    def accept(self, *about: Ref) -> int:
        """Logs the command. After this nothing may be refused."""
        return self.state.record(Commanded(self.command), about)

    def check_nodes_are_ours(self) -> None:
        if self.state.by_pod:
            raise Refused(NODES_ARE_MANAGED)

    def find(self, ref: Ref, value_type: type[T]) -> T:
        found = find(self.state, ref)
        assert isinstance(found, value_type)
        return found

    def node(self, name: str) -> Node:
        """One that may be changed."""
        self.check_nodes_are_ours()
        node = self.find(node_ref(name), Node)
        if node.life is not Life.UP:
            raise Refused(f"{name} is {node.life}")
        return node

    def pool(self, name: str) -> Pool:
        self.check_nodes_are_ours()
        return self.find(pool_ref(name), Pool)

    def workload(self, ref: Ref) -> Workload:
        found = find(self.state, ref)
        if not isinstance(found, Workload):
            raise Refused(f"{ref} has no pods")
        return found


def check_size(size: int, most: int, noun: str) -> None:
    if size > most:
        raise Refused(f"that would be more than {most:,} {noun}, the most that this sandbox allows")
