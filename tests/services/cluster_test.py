#!/usr/bin/python3
"""The file systems, signals and limits that jobs meet on shared hosts, and Streaming's command lines there."""
import io
import json
import os
import pty
import signal
import subprocess
import sys
import tarfile
import time
from pathlib import Path

from jobs import BIN, JobTest, main, wait_until

JOIN = ["node-jobs", "customers", "orders", "out", "-D", "strategy=shuffle"]
STREAM = ["mr", "streaming", "-input", "customers", "-output", "out"]


def children_of(pid):
    return [int(child) for task in Path(f"/proc/{pid}/task").iterdir() for child in (task / "children").read_text().split()]


class ClusterTest(JobTest):
    def expect_local_result(self, job):
        errors = job.communicate()[1]
        self.assertEqual(job.returncode, 0, errors)
        self.assertEqual(self.succeed("mr", "cat", "out"), self.local_result())
        return errors

    def staging(self):
        return sorted(path.name for path in self.dir.glob(".mr-staging-*"))

    def require_namespaces(self):
        if subprocess.run(["unshare", "--mount", "--pid", "--fork", "true"], stderr=subprocess.DEVNULL).returncode != 0:
            self.skipTest("namespaces need root")

    def test_staging_is_swept_only_when_its_owner_is_gone_whatever_the_locks(self):
        elsewhere = self.dir / ".mr-staging-0123456789abcdef-1-1-1-0"
        elsewhere.mkdir()
        (elsewhere / "lock").touch()
        for locks in ("no-locks", "local-locks"):
            (self.dir / f"side-{locks}").write_text(locks)
            self.environment = {"MR_TEST_FAULT": locks, "TMPDIR": str(self.dir)}
            live, killed = (self.start(*JOIN[:3], name, "-D", "gate=gate", "--overwrite", "--files", f"side-{locks}") for name in ("out", "other"))
            self.await_workers_at_gate(2)
            killed.kill()
            killed.wait()
            self.local_result()
            self.assertEqual(len(self.staging()), 2)
            self.open_gate()
            self.expect_local_result(live)
            self.assertEqual(self.staging(), [elsewhere.name])
            for path in (self.dir / "gate").iterdir():
                path.unlink()

    def test_the_staging_of_another_container_goes_when_its_lock_is_free(self):
        self.require_namespaces()
        job = self.start(*JOIN, "-D", "gate=gate", prefix=["unshare", "--pid", "--fork", "--mount-proc", "--kill-child"])
        self.await_workers_at_gate(1)
        self.local_result()
        self.assertEqual(len(self.staging()), 1)
        job.kill()
        wait_until(lambda: self.local_result() and not self.staging(), "the sweep")

    def test_a_stale_mount_fails_only_its_worker(self):
        self.expect_local_result(self.start(*JOIN, "--workers", "2", "--split-size", "20K", MR_TEST_FAULT="stale:orders"))
        (self.dir / "faulty").unlink()
        self.assertIn("orders: cannot read: Stale file handle",
                      self.errors_of(self.start(*JOIN, "--workers", "1", "--overwrite", MR_TEST_FAULT="stale:orders")))

    def test_a_hung_scratch_disk_fails_only_its_worker(self):
        (self.dir / "orders").write_text("".join(f"{id},{id % 500},100\n" for id in range(400_000)))
        options = ["--memory", "1M", "--split-size", "500K", "--task-timeout", "6", "--overwrite"]
        self.assertIn("scratch disk", self.expect_local_result(self.start(*JOIN, *options, "--workers", "2", MR_TEST_FAULT="hung:mr-spill")))
        (self.dir / "faulty").unlink()
        self.assertIn("has not answered", self.errors_of(self.start(*JOIN, *options, "--workers", "1", MR_TEST_FAULT="hung:mr-spill")))

    def test_counters_that_cannot_be_written_never_fail_a_job_that_has_published(self):
        self.assertIn("--counters", self.errors_of(self.start(*JOIN, "-D", "gate=gate", "--counters", "/proc/counters")))
        self.assertEqual(os.listdir(self.dir / "gate"), [])
        self.assertIn("cannot write the counters", self.errors_of(self.start(*JOIN, "--counters", "/dev/full")))
        self.assertFalse((self.dir / "out").exists())

    def test_a_mount_point_is_refused_before_the_work(self):
        self.require_namespaces()
        (self.dir / "out").mkdir()
        mounted = ["unshare", "--mount", "sh", "-c", 'mount --bind out out && exec "$@"', "sh"]
        self.assertIn("mount point", self.errors_of(self.start(*JOIN, "--overwrite", "-D", "fail=true", prefix=mounted)))

    def test_a_suspended_driver_finds_its_workers(self):
        job = self.start(*JOIN, "--workers", "2", "-D", "gate=gate", "--peer-timeout", "1", "--counters", "counters")
        self.await_workers_at_gate(1)
        job.send_signal(signal.SIGSTOP)
        time.sleep(3)
        job.send_signal(signal.SIGCONT)
        self.open_gate()
        self.assertNotIn("lost", self.expect_local_result(job))

    def test_a_worker_that_freezes_while_it_starts_does_not_hold_up_the_end(self):
        job = self.start(*JOIN, "--workers", "2", MR_TEST_FAULT="frozen-start")
        job.wait(timeout=45)  # That worker would be given a minute.
        self.expect_local_result(job)
        self.assertTrue((self.dir / "faulty").exists())

    def test_no_directory_of_a_command_is_left(self):
        scratch = self.dir / "scratch"
        scratch.mkdir()
        command = [*STREAM, "--scratch", scratch, "--overwrite", "-mapper"]
        for kills_guards in (False, True):
            job = self.start(*command, "sh -c 'touch started; while :; do : > file$((n += 1)); done'")
            wait_until(lambda: list(scratch.glob("mr-task-*/work/started")), "the command")
            for pid in children_of(job.pid) if kills_guards else []:
                os.kill(pid, signal.SIGKILL)
            job.kill()
            job.wait()
            if kills_guards:
                self.succeed(*command, "cat")
            wait_until(lambda: not list(scratch.glob("mr-task-*")), "the clean-up")

    def test_streaming_command_lines_that_work_in_hadoop(self):
        (self.dir / "m.sh").write_text('#!/bin/sh\necho "$mapreduce_job_maps $(cat a b) $(env/bin/python -c "print(7)") $0"\n')
        for name in "ab":
            (self.dir / f"side-{name}").write_text(name)
        with tarfile.open(self.dir / "venv.tar.gz", "w:gz") as archive:
            link = tarfile.TarInfo("bin/python")
            link.type, link.linkname = tarfile.SYMTYPE, sys.executable
            archive.addfile(link, io.BytesIO())
        properties = ["mapred.local.dir=/x", "mapred.temp.dir=/x", "stream.jobconf.truncate.limit=20000", "mapred.reduce.parallel.copies=9",
                      "mapreduce.job.counters.groups.max=99", "mapreduce.fileoutputcommitter.marksuccessfuljobs=true", "mapreduce.job.maps=1"]
        self.succeed(*STREAM, "-input", "orders", *(f"-D{text}" for text in properties), "-cacheFile", "side-a#a", "side-b#b",
                     "-archives", "venv.tar.gz#env", "-file", "./m.sh", "-mapper", self.dir / "m.sh")
        self.assertRegex(self.succeed("mr", "cat", "out"), r"^(2 ab 7 \S*/work/m.sh\t\n){2}$")

    def test_control_characters_do_not_reach_a_terminal(self):
        evil = "\x1b]0;title\x07\r"
        said = [self.errors_of(self.start("wordcount", evil, "out")),
                self.errors_of(self.start(*JOIN, "-D", "fail=true", "-D", f"note={evil}")),
                self.errors_of(self.start(*STREAM, "-D", f"mapred.{evil}=1")),
                self.start(*JOIN, "-D", f"{evil}=1").communicate()[1]]
        (self.dir / "text").write_text(evil)
        screen, terminal = pty.openpty()
        subprocess.run([BIN / "mr", "cat", self.dir / "text"], stdout=terminal, check=True)
        for text in [*said, os.read(screen, 100).decode()]:
            self.assertIn("\\x1b]0;title\\x07", text)
            self.assertNotIn("\x1b", text)

    def test_a_limit_on_the_address_space(self):
        if b"libasan" in (BIN / "wordcount").read_bytes():
            self.skipTest("AddressSanitizer reserves terabytes")
        (self.dir / "words").write_text("".join(f"word{number % 1000}\n" for number in range(500_000)))
        command = ["wordcount", "words", "out", "--memory", "16M", "--overwrite"]
        self.succeed(*command, "--threads", "8", "--counters", "counters", prefix=["prlimit", "--as=500000000"])
        self.assertEqual(sum(group.get("MAP_INPUT_RECORDS", 0) for group in json.loads((self.dir / "counters").read_text()).values()), 500_000)
        self.assertIn("ulimit -v", self.errors_of(self.start(*command, "--threads", "8", prefix=["prlimit", "--as=130000000"])))


main(sys.argv[2:])
