#!/usr/bin/python3
"""Jobs in a Slurm cluster of three nodes, which this starts in a network namespace of its own."""
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from jobs import BIN, JobTest, main, require, wait_until

os.environ["PATH"] += ":/usr/sbin"
require(os.geteuid() == 0 and all(map(shutil.which, ["munged", "slurmctld", "slurmd", "srun", "ip"])),
        "root, and munge, slurmctld, slurmd and slurm-client")
# The daemons listen on every address.
if sys.argv[-1] != "--isolated":
    os.execvp("unshare", ["unshare", "--net", sys.executable, *sys.argv, "--isolated"])

CONFIGURATION = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
SlurmdUser=root
AuthInfo=socket={home}/munge.socket
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool-%n
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd-%n.pid
SlurmctldLogFile={home}/slurmctld.log
SlurmdLogFile={home}/slurmd-%n.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
MpiDefault=none
GresTypes=gpu
PrivateData=nodes
KillOnBadExit=1
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
SlurmdParameters=config_overrides
NodeName=n[1-3] NodeHostname={host} NodeAddr=127.0.0.1 Port=[17001-17003] CPUs=4 RealMemory=1000 Gres=gpu:1
PartitionName=all Nodes=ALL Default=YES
"""
ALLOCATION = ["--nodes=3", "--ntasks-per-node=3", "--mem=200M", "--no-kill"]
JOIN = ["node-jobs", "--slurm", "customers", "orders", "out", "-D", "strategy=shuffle", "--reducers", "9"]


def is_running(pid):
    try:
        return "zombie" not in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False


class SlurmTest(JobTest):
    @classmethod
    def slurm(cls, *command):
        return subprocess.run(command, env={"PATH": os.environ["PATH"], **cls.environment}, capture_output=True, text=True).stdout

    @classmethod
    def serve(cls, *command):
        daemon = subprocess.Popen(command, env={"PATH": os.environ["PATH"], **cls.environment}, stdout=subprocess.DEVNULL,
                                  stderr=subprocess.DEVNULL)
        cls.addClassCleanup(daemon.wait)
        cls.addClassCleanup(daemon.kill)

    @classmethod
    def setUpClass(cls):
        for command in ("ip link set lo up", "ip address add 127.0.0.2/8 dev lo"):
            subprocess.run(command.split(), check=True)
        home = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        (home / "slurm.conf").write_text(CONFIGURATION.format(home=home, host=socket.gethostname().split(".")[0]))
        (home / "gres.conf").write_text("Name=gpu File=/dev/null\n")
        cls.environment = {"SLURM_CONF": str(home / "slurm.conf")}
        subprocess.run(["mungekey", "--create", "--keyfile", home / "munge.key"], check=True)
        cls.serve("munged", "--foreground", "--force", f"--key-file={home}/munge.key", f"--socket={home}/munge.socket",
                  f"--pid-file={home}/munge.pid", f"--seed-file={home}/munge.seed")
        wait_until((home / "munge.socket").exists, "munged")
        cls.serve("slurmctld", "-D")
        for node in ("n1", "n2", "n3"):
            cls.serve("slurmd", "-D", "-N", node)

    def setUp(self):
        super().setUp()
        wait_until(lambda: self.slurm("sinfo", "--noheader", "--format=%D %t").split() == ["3", "idle"], "idle nodes")
        self.addCleanup(wait_until, lambda: not self.slurm("squeue", "--noheader"), "the end of the allocation")
        self.addCleanup(self.slurm, "scancel", "--user=root")

    def start_in_allocation(self, *options):
        return self.start(*JOIN, *options, prefix=["salloc", *ALLOCATION])

    def expect_local_result(self, job):
        self.output_of(job)
        self.assertEqual(self.succeed("mr", "cat", "out"), self.local_result())
        return json.loads(self.succeed("mr", "job", "counters", "last", "--json"))

    def test_a_join_takes_its_threads_and_memory_from_the_allocation(self):
        job = self.start_in_allocation("-D", "gate=gate", "--files", "customers")
        workers = self.await_workers_at_gate(3)
        sruns = subprocess.check_output(["pgrep", "--full", f"^srun .*{BIN}/node-jobs"], text=True).split()
        self.assertGreaterEqual(len(sruns), 3)
        for pid in [*sruns, *workers]:
            for shown in ("cmdline", "environ"):
                self.assertNotIn(b"-----BEGIN", Path(f"/proc/{pid}/{shown}").read_bytes())
        self.open_gate()
        self.expect_local_result(job)
        self.succeed("mr", "job", "report", "last", "report.html")
        for node in ("n1", "n2", "n3"):
            self.assertIn(f'"name":"node {node}","slots":3,"memory":{100 << 20},', (self.dir / "report.html").read_text())
        wait_until(lambda: not any(map(is_running, workers)), "the end of the workers")

    def test_a_killed_worker_and_a_node_that_goes_down_are_recovered_from(self):
        job = self.start_in_allocation("-D", "gate=gate")
        os.kill(self.await_workers_at_gate(3)[0], signal.SIGKILL)
        self.await_workers_at_gate(4)
        self.slurm("scontrol", "update", "NodeName=n3", "State=DOWN", "Reason=test")
        self.addCleanup(self.slurm, "scontrol", "update", "NodeName=n3", "State=RESUME")
        wait_until(lambda: '"LOST_WORKERS":2' in self.succeed("mr", "job", "counters", "last", "--json"), "the loss")
        self.open_gate()
        self.assertEqual(sum(self.expect_local_result(job)["orders by tag"].values()), 20_000)

    def test_scancel_leaves_nothing_behind(self):
        script = self.dir / "job.sh"
        script.write_text('#!/bin/sh\n"$@"\n')
        number = self.succeed(*JOIN, "-D", "gate=gate", prefix=["sbatch", "--parsable", "--output=/dev/null", *ALLOCATION, script])
        workers = self.await_workers_at_gate(3)
        self.slurm("scancel", number.strip())
        wait_until(lambda: not any(map(is_running, workers)), "the end of the workers")
        wait_until(lambda: "cancelled" in self.succeed("mr", "job", "list"), "the record")
        wait_until(lambda: sorted(os.listdir(self.dir)) == ["customers", "gate", "job.sh", "orders", "state"], "the clean-up")

    def test_allocations_with_gpus_and_heterogeneous_ones(self):
        for allocation in ("-N2 --gpus=2 --mem=200M", "-N2 --gpus=2 --ntasks-per-gpu=2 --mem=200M", "-N1 --mem=200M : -N1 -c2 --mem=300M"):
            with self.subTest(allocation):
                job = self.start(*JOIN, "--overwrite", "-D", "gate=gate", prefix=["salloc", *allocation.split()])
                wait_until(lambda: len(os.listdir(self.dir / "gate")) == 2 or job.poll() is not None, "both nodes")
                self.open_gate()
                self.expect_local_result(job)
                for path in (self.dir / "gate").iterdir():
                    path.unlink()

    def test_a_user_who_may_not_see_the_nodes(self):
        """Root sees all, so sinfo is made to answer as it does to others under PrivateData=nodes."""
        (self.dir / "sinfo").write_text("#!/bin/sh\necho 'slurm_load_node: Access/permission denied' >&2; exit 1\n")
        (self.dir / "sinfo").chmod(0o755)
        self.expect_local_result(self.start(*JOIN, prefix=["salloc", *ALLOCATION], PATH=f"{self.dir}:{os.environ['PATH']}"))

    def test_outside_an_allocation(self):
        self.assertIn("only inside an allocation", self.errors_of(self.start(*JOIN)))


main(sys.argv[2:-1])
