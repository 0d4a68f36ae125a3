"""Commands on the sandbox's own dials: the rule set, the profile, its settings and the loads."""

from sandbox import commands
from sandbox.engine.commands import objects
from sandbox.engine.commands.request import Request
from sandbox.engine.edit_facts import SettingUnheeded
from sandbox.engine.objects import applying
from sandbox.kinds import Load
from sandbox.kinds.load import load_ref
from sandbox.model.value import replace


def set_rules(request: Request, name: str, recreate: bool) -> None:
    request.state.rules = name
    applying.readmit(request.state, recreate, cause=request.accept())


def set_profile(request: Request, name: str) -> None:
    autoscaler = request.state.autoscaler
    request.accept()
    autoscaler.configure(name, autoscaler.overrides)
    applying.install_provider_pods(request.state)


def set_setting(request: Request, command: commands.SetSetting) -> None:
    autoscaler = request.state.autoscaler
    profile = autoscaler.profile
    change = {command.name: command.value}
    if command.pool:
        pool = request.pool(command.pool)
        objects.apply(request, replace(pool, settings=pool.settings.changed(change)))
    else:
        request.accept()
        autoscaler.configure(profile.name, autoscaler.overrides.changed(change))

    if profile.unheeded(command.name):
        request.state.record(SettingUnheeded(command.name, profile.name))


def dial(request: Request, name: str, percent: int) -> None:
    load = request.find(load_ref(name), Load)
    objects.apply(request, replace(load, percent=percent))
