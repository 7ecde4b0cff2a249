"""What the tests with real servers share. Each takes the directory of the built programs as its first argument."""
import os
import random
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

BIN = Path(sys.argv[1]).resolve()


def require(condition, what):
    if not condition:
        print(f"Skipped: this needs {what}.")
        sys.exit(1 if os.environ.get("MR_TESTS_MAY_NOT_SKIP") else 77)


def wait_until(condition, what):
    deadline = time.monotonic() + 90
    while not (result := condition()):
        assert time.monotonic() < deadline, f"waited too long for {what}"
        time.sleep(0.02)
    return result


class JobTest(unittest.TestCase):
    """Each test has a directory with the inputs of support/node_jobs.cpp, and a history of its own."""

    environment = {}

    def setUp(self):
        self.dir = Path(self.enterContext(tempfile.TemporaryDirectory()))
        draw = random.Random(1)
        (self.dir / "customers").write_text("".join(f"{id},name{id},north\n" for id in range(500)))
        (self.dir / "orders").write_text(
            "".join(f"{id},{draw.choice([7, draw.randrange(500)])},100\n" for id in range(20_000)))
        (self.dir / "gate").mkdir()

    def start(self, program, *arguments, prefix=(), **variables):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("AWS_", "SLURM_"))}
        process = self.enterContext(subprocess.Popen(
            [*prefix, BIN / program, *arguments], cwd=self.dir, text=True,
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
            env={**inherited, "HOME": str(self.dir), "XDG_STATE_HOME": str(self.dir / "state"), **self.environment, **variables}))
        self.addCleanup(process.kill)
        return process

    def output_of(self, process):
        out, errors = process.communicate()
        self.assertEqual(process.returncode, 0, errors)
        return out

    def errors_of(self, process):
        errors = process.communicate()[1]
        self.assertNotEqual(process.returncode, 0, errors)
        return errors

    def succeed(self, *command, **variables):
        return self.output_of(self.start(*command, **variables))

    def local_result(self):
        self.succeed("node-jobs", "customers", "orders", "local", "--overwrite", "--no-history")
        return self.succeed("mr", "cat", "local")

    def await_workers_at_gate(self, count):
        """Returns their process ids."""
        wait_until(lambda: len(os.listdir(self.dir / "gate")) >= count, "the workers")
        return [int(name) for name in os.listdir(self.dir / "gate")]

    def open_gate(self):
        (self.dir / "gate/open").touch()


def main(chosen=()):
    unittest.main(argv=[sys.argv[0], *chosen])
