"""The version of the sandbox's own documents. A later release must go on reading every earlier version."""

from sandbox.documents.fields import Fields
from sandbox.documents.problems import BadInput, Problem
from sandbox.model.text import hint

GROUP = "autopilot-sandbox"
API_VERSION = f"{GROUP}/v1"
OWN_KINDS = ("Scenario", "Workspace", "Lesson", "Demo", "Prices", "Results")


def own_kind(document: Fields) -> str | None:
    """The kind of one of our own documents, or None for a Kubernetes object."""
    version, kind = str(document.data.get("apiVersion")), str(document.data.get("kind"))
    if not version.startswith(f"{GROUP}/") and not (kind == "Scenario" and "." not in version):
        return None
    if version != API_VERSION:
        newer = version.removeprefix(f"{GROUP}/v").isdecimal()
        cause = (
            "is from a newer release; upgrade autopilot-sandbox"
            if newer
            else f"is not known; write {API_VERSION}"
        )
        raise BadInput(
            [
                Problem(
                    document.file,
                    document.line_of(("apiVersion",)),
                    "apiVersion",
                    f"{version} {cause}",
                )
            ]
        )
    if kind not in OWN_KINDS:
        document.error("kind", f"unknown kind {kind!r}; {hint(kind, OWN_KINDS)}")
    document.only(("apiVersion", "kind", "metadata", "spec"))
    return kind
