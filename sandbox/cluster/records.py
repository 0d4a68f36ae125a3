"""What an API server knows of an object besides its document."""

from typing import NamedTuple

from sandbox.documents.store import Document
from sandbox.model.value import Value


class Birth(NamedTuple):
    """It tells an object from an earlier one of its name. By default, it was there at the start."""

    number: int = -1  # the id of the event that made it
    at_s: int = 0


class Record(Value):
    born: Birth = Birth()
    deleted_s: int | None = None  # set while finalizers keep it
    # As a client last wrote it, with its managedFields. What differs now is the sandbox's doing.
    written: Document | None = None


NO_RECORD = Record()
