"""A Slurm cluster on one machine: a head, which is this process, and four nodes.

The head is the first process of new PID, network, mount and host name namespaces, so nothing of the
cluster can reach another network or outlive it. Each node has namespaces of its own inside those.
"""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

NODES = ["n1", "n2", "n3", "n4"]
ADDRESSES = {"head": "10.77.0.254"} | {name: f"10.77.0.{name[1:]}" for name in NODES}
UNSHARE = ["unshare", "--net", "--uts", "--pid", "--mount-proc", "--fork", "--kill-child"]

SLURM_CONF = """\
ClusterName=test
SlurmctldHost=head
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool-%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/%n.pid
TmpFS={local}
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=512
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
JobRequeue=0
KillWait=2
SlurmdTimeout=6
MessageTimeout=4
NodeName=n[1-4] CPUs=4 RealMemory=4096
PartitionName=all Nodes=ALL Default=YES
"""


def enter_head():
    """Starts this program again inside the head's namespaces, unless it is there."""
    if os.geteuid() != 0:
        sys.exit("The cluster tests make network namespaces, which takes root.")
    if os.getpid() != 1:
        os.environ["PATH"] += ":/usr/sbin:/sbin"
        os.execvp("unshare", [*UNSHARE, sys.executable, *sys.argv])


def wait_until(condition, what, seconds=40):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s for {what}"
        time.sleep(0.05)
    return value


def output(*command):
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, f"{command}: {done.stderr}"
    return done.stdout.strip()


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        # Each node has a private file system here.
        self.local = folder / "local"
        self.agent = folder / "agent"
        self.first_process = {}
        self.daemons = []
        self.local.mkdir()
        self.start_network()
        for name in NODES:
            self.start_node(name)
        self.start_slurm()

    def start_network(self):
        hosts = self.folder / "hosts"
        names = {"localhost": "127.0.0.1"} | ADDRESSES
        hosts.write_text("".join(f"{address} {name}\n" for name, address in names.items()))
        output("mount", "--bind", hosts, "/etc/hosts")
        output("hostname", "head")
        output("ip", "link", "set", "lo", "up")
        output("ip", "link", "add", "switch", "up", "type", "bridge")
        output("ip", "address", "add", f"{ADDRESSES['head']}/24", "dev", "switch")
        # What mpirun calls in place of ssh.
        self.agent.write_text(
            '#!/bin/sh\nnode=$(cat "$(dirname "$0")/$1.first")\nshift\n'
            'exec nsenter --target "$node" --net --uts --pid --mount --wd="$PWD" sh -c "$*"\n'
        )
        self.agent.chmod(0o755)

    def start_node(self, name):
        # A shell that waits, since a namespace's first process has to reap its orphans.
        parent = self.start_daemon(f"{name}-init", *UNSHARE, "sh", "-c", "sleep infinity & wait")
        children = Path(f"/proc/{parent}/task/{parent}/children")
        first = wait_until(children.read_text, f"{name} to start").strip()
        wait_until(lambda: Path(f"/proc/{first}/comm").read_text() == "sh\n", f"{name}'s mounts")
        self.first_process[name] = int(first)
        (self.folder / f"{name}.first").write_text(first)
        output("ip", "link", "add", name, "type", "veth", "peer", "name", "eth0", "netns", first)
        output("ip", "link", "set", name, "master", "switch", "up")
        self.on_node(
            name,
            f"hostname {name} && ip link set lo up && ip link set eth0 up && "
            f"ip address add {ADDRESSES[name]}/24 dev eth0 && "
            f"mount -t tmpfs local {self.local} && mount -t tmpfs shm /dev/shm",
        )

    def on_node(self, name, script):
        return output(self.agent, name, script)

    def start_daemon(self, name, *command):
        with (self.folder / f"{name}.log").open("w") as log:
            daemon = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        self.daemons.append(daemon)
        return daemon.pid

    def start_slurm(self):
        key = self.folder / "munge.key"
        key.write_bytes(os.urandom(128))
        key.chmod(0o600)
        files = [f"--{kind}-file={self.folder}/munge.{kind}" for kind in ("key", "pid", "seed")]
        socket = self.folder / "munge.socket"
        self.start_daemon("munged", "munged", "--foreground", f"--socket={socket}", *files)
        wait_until(socket.exists, "munged")
        conf = self.folder / "slurm.conf"
        conf.write_text(SLURM_CONF.format(folder=self.folder, local=self.local))
        os.environ["SLURM_CONF"] = str(conf)
        self.start_daemon("slurmctld", "slurmctld", "-D")
        wait_until(lambda: ":1AA1 " in Path("/proc/net/tcp").read_text(), "slurmctld's port 6817")
        for name in NODES:
            self.start_daemon(name, self.agent, name, f"slurmd -D -N {name}")
        idle = ["sinfo", "--noheader", "--format=%D %t"]
        wait_until(lambda: output(*idle) == f"{len(NODES)} idle", "the nodes to register")

    def cancel_jobs(self):
        output("scancel", "--user=root")

    def kill_node(self, name):
        """Every process in a PID namespace dies with the first."""
        os.kill(self.first_process.pop(name), signal.SIGKILL)

    def stop(self):
        for name in list(self.first_process):
            self.kill_node(name)
        for daemon in self.daemons:
            daemon.kill()
            daemon.wait()
