"""The no-shell install's first step, in a folder that stands for the board's file system."""

import os
import re
import subprocess
import zipfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

UNITS = Path(__file__).parents[2] / "systemd"


def test_it_starts_early_so_that_it_needs_no_user_name_and_tries_until_it_has_begun(tmp_path):
    kind, script = (UNITS / "vendor-data").read_text().split("\n", 1)
    assert kind == "#cloud-boothook"
    assert not re.search(
        r"^(After|Requires)=.*(multi-user|cloud-)", (UNITS / "bedside-install.service").read_text(), re.M
    )
    for folder in ("boot/firmware", "var/lib", "etc/systemd/system", "bin"):
        (tmp_path / folder).mkdir(parents=True)
    programs = {
        "hook": re.sub(r"/(boot|var|etc|opt)/", rf"{tmp_path}/\1/", script),
        "systemctl": f'#!/bin/sh\necho "$@" >>{tmp_path}/asked',
        "sync": "#!/bin/sh",
    }
    for name, text in programs.items():
        (tmp_path / "bin" / name).write_text(text)
        (tmp_path / "bin" / name).chmod(0o700)

    def boot():
        return subprocess.run(["hook"], env={"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}).returncode

    assert boot() != 0
    assert "bedside.zip was missing" in (tmp_path / "boot/firmware/INSTALL.txt").read_text()
    with zipfile.ZipFile(tmp_path / "boot/firmware/Bedside-main.zip", "w") as archive:
        for name in ("install-from-card", "bedside-install.service"):
            archive.write(UNITS / name, f"bedside-main/systemd/{name}")
    assert boot() == 0
    (tmp_path / "boot/firmware/INSTALL.txt").write_text("Bedside is installed.")
    assert boot() == 0
    assert (tmp_path / "asked").read_text() == "enable --now --no-block bedside-install.service\n"
    assert (tmp_path / "opt/bedside/install-from-card").exists()
    assert (tmp_path / "boot/firmware/INSTALL.txt").read_text() == "Bedside is installed."
