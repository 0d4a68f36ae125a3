"""What a whole pod asks for, or a node offers."""

import math
from collections.abc import Mapping

from sandbox.model.frozen import EMPTY, FrozenMap
from sandbox.model.quantity import CPU, MEMORY, PODS, STORAGE, Amount, format_cpu, show_bytes
from sandbox.model.value import Value


class Resources(Value):
    cpu_milli: int = 0
    memory_bytes: int = 0
    storage_bytes: int = 0
    pods: int = 0
    extended: FrozenMap[str, int] = EMPTY

    @staticmethod
    def of(amounts: Mapping[str, Amount]) -> "Resources":
        """Fractions of a byte are rounded up, and amounts of zero are left out."""
        whole = {name: math.ceil(amount) for name, amount in amounts.items() if amount}
        return Resources(
            cpu_milli=whole.pop(CPU, 0),
            memory_bytes=whole.pop(MEMORY, 0),
            storage_bytes=whole.pop(STORAGE, 0),
            pods=whole.pop(PODS, 0),
            extended=FrozenMap(whole) or EMPTY,  # what is left; the empty one is shared
        )

    def amounts(self) -> dict[str, int]:
        named = {
            CPU: self.cpu_milli,
            MEMORY: self.memory_bytes,
            STORAGE: self.storage_bytes,
            PODS: self.pods,
        }
        return named | self.extended

    def __str__(self) -> str:
        extras = "".join(f", {amount} {name}" for name, amount in self.extended.items())
        memory = show_bytes(self.memory_bytes) if self.memory_bytes else "no memory"
        return f"{format_cpu(self.cpu_milli)} cpu, {memory}{extras}"
