"""One run of an alert manager on a virtual clock. It ends as a kill does, and the next in its folder is a restart."""

import asyncio
from datetime import timedelta
from types import SimpleNamespace

from appliance.alerts.channels import Acknowledgement, Caregiver
from appliance.alerts.device_store import DeviceAlertStore
from appliance.alerts.manager import AlertManager
from appliance.domain.alert import AlertKind, Severity
from tests.fakes import FakePush, run_virtual, virtual_now

HELP = (AlertKind.HELP, Severity.EMERGENCY)
REQUEST = (AlertKind.REQUEST, Severity.ROUTINE)
FLAG = (AlertKind.ANSWER, Severity.ROUTINE)
HOUR, DAY = 3600, 86_400


def play_scene(scene, folder, *, after=0, anna_works=True, alone=False, people=None, far=(), **options):
    """With Anna, Ben and a broker, which it returns, or `alone`. It begins so many seconds `after` the first run."""
    people = people or SimpleNamespace(anna=FakePush(anna_works), ben=FakePush(), broker=FakePush())
    pushes = {name.title(): push for name, push in vars(people).items() if name != "broker"}
    caregivers = [] if alone else [Caregiver(name, [push], near=name not in far) for name, push in pushes.items()]

    async def main():
        manager = AlertManager(
            DeviceAlertStore(folder),
            caregivers,
            None if alone else people.broker,
            lambda: virtual_now() + timedelta(seconds=after),
            **options,
        )
        await manager.restore()
        running = asyncio.create_task(manager.run())
        await scene(manager)
        running.cancel()

    run_virtual(main())
    return people


async def tap(manager, active, by="Anna", *, coming=True, post=None):
    await manager.acknowledge(Acknowledgement(id=active.alert.id, by=by, coming=coming), post)


def states(push):
    return [alert.state for _, alert in push.sent]
