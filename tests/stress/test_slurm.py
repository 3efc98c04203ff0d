"""configs/slurm/tune.sh under a real Slurm of one node, with the stand-in driver."""

import os
import socket
import subprocess
from pathlib import Path

import pytest
from jobs import ROOT
from sandbox import wait_until

CONFIG = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthType=auth/none
CredType=cred/none
SlurmUser=root
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
KillWait=1
NodeName={host} NodeAddr=127.0.0.1 CPUs=3
PartitionName=all Nodes=ALL Default=YES State=UP
"""


def free_ports():
    with (
        socket.create_server(("127.0.0.1", 0)) as one,
        socket.create_server(("127.0.0.1", 0)) as two,
    ):
        return [each.getsockname()[1] for each in (one, two)]


@pytest.fixture
def slurm(box):
    """Runs one of Slurm's commands in the sandbox's environment."""
    config = box.folder / "slurm.conf"
    host = socket.gethostname().split(".")[0]
    config.write_text(CONFIG.format(host=host, folder=box.folder, ports=free_ports()))
    box.variables |= {"SLURM_CONF": str(config), "VECTUNE": os.environ["TEST_BINARY"]}

    def command(*words, check=True):
        options = {"cwd": box.folder, "env": box.environment(), "text": True}
        return subprocess.run(words, check=check, stdout=subprocess.PIPE, **options).stdout.strip()

    with Path(box.folder, "slurm.log").open("w") as log:
        daemons = [
            subprocess.Popen([name, "-D"], env=box.environment(), stdout=log, stderr=log)
            for name in ("slurmctld", "slurmd")
        ]
    try:
        wait_until(lambda: command("sinfo", "-h", "-o", "%T", check=False) == "idle")
        yield command
    finally:
        for daemon in daemons:
            daemon.terminate()
            daemon.wait()


def test_an_array_with_a_requeued_task_tunes_the_whole_job(box, slurm):
    # The first run of task 1 hangs at its second size, until it is killed.
    box.rule(n=4096, fault="hang", unless_exists=str(box.folder / "requeued"))
    box.rule(block=64, factor=0.5)
    script = ROOT / "configs" / "slurm" / "tune.sh"
    flags = ["--sizes", "256..8192", "--timeout", "10m", "--no-shipped"]
    job = slurm(
        "sbatch", "--parsable", "--array=0-2", script, "out", box.job(block=[64, 128]), *flags
    )
    wait_until(lambda: ["hang"] in box.calls())

    (box.folder / "requeued").touch()
    slurm("scontrol", "requeue", f"{job}_1")
    wait_until(lambda: "PENDING" in slurm("squeue", "-h", "-o", "%T"))
    slurm("scontrol", "update", f"JobId={job}_1", "StartTime=now")
    wait_until(lambda: slurm("squeue", "-h") == "")
    assert slurm("squeue", "-h", "-t", "all", "-o", "%T").split() == ["COMPLETED"] * 3
    assert "1 of 2 problems were already tuned" in (box.folder / f"slurm-{job}_1.out").read_text()

    assert box.json("db", "merge", *(box.folder / "out").glob("*.db"))["runs"] == 4
    for n in (256, 512, 1024, 2048, 4096, 8192):
        answer = box.query(n)
        assert (answer["match"], answer["config"]["block"]) == ("exact", 64)
