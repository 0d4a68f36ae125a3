"""Every autoscaler setting with its default under each profile."""

from sandbox.autoscalers.profiles import PROFILES
from sandbox.autoscalers.settings import GROUPS, NOT_MODELLED
from tests.manual import markdown_table

SCANNING = [profile for profile in PROFILES.values() if profile.scans]


def _default(profile, name):
    if not profile.has(name):
        return "–"
    return f"`{profile.default(name)}`{' †' if name in profile.assumed else ''}"


def _row(setting):
    title = f"{setting.title} (also per pool)" if setting.per_pool else setting.title
    return [f"`{setting.name}`", title, *(_default(profile, setting.name) for profile in SCANNING)]


def text():
    head = ["Setting", "In the app", *(profile.name for profile in SCANNING)]
    parts = [
        f"### {title}\n\n{markdown_table(head, map(_row, group))}\n"
        for title, group in GROUPS.items()
    ]
    names = ", ".join(f"`{name}`" for name in sorted(NOT_MODELLED))
    return "".join(parts) + f"### Accepted with a warning, and not modelled\n\n{names}\n"
