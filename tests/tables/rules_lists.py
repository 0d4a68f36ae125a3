"""The lists that the restrictions use."""

from sandbox.admission.rules import DEFAULT_RULES, RULE_SETS, TODAYS_RULES
from tests.manual import markdown_table

LISTS = {
    "Capabilities": "capabilities",
    "Selector keys": "selector_keys",
    "Architectures": "architectures",
    "Volume types": "volume_types",
    "Managed namespaces": "managed_namespaces",
}


def text():
    rows = []
    for title, field in LISTS.items():
        then, today = (getattr(RULE_SETS[name], field) for name in (DEFAULT_RULES, TODAYS_RULES))
        added = [name for name in today if name not in then]
        rows.append([title, *(", ".join(f"`{name}`" for name in names) for names in (then, added))])
    return markdown_table(["List", "2021", "Added by 2026"], rows)
