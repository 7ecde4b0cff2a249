#!/usr/bin/python3
"""Jobs on the server that the second argument names, which this starts on loopback. curl is the other client, and the judge."""
import io
import os
import shutil
import signal
import socket
import sys
import tempfile
import time
import zipfile
from urllib.parse import quote, unquote_plus
from xml.etree import ElementTree

from jobs import JobTest, main, require, wait_until
from s3_mock import Mock
from s3_servers import KEY, SECRET, Minio, SeaweedFs

Server = {kind.__name__: kind for kind in (Minio, SeaweedFs, Mock)}[sys.argv[2]]
require(shutil.which(Server.program) and shutil.which("curl"), f"curl, and {Server.program} from conda-forge")

ODD_NAMES = ["a b", "a+b", "100%", "q?x=1&y", "hash#1", "é漢", "tab\there", "<&>'\"", "star*", "a,b", "year=1901", "(!)~"]


class S3Test(JobTest):
    buckets = 0

    @classmethod
    def setUpClass(cls):
        cls.server = Server(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.addClassCleanup(cls.server.stop)
        cls.environment = cls.server.environment

    def setUp(self):
        super().setUp()
        S3Test.buckets += 1
        self.url = f"http://{self.server.address}/bucket{S3Test.buckets}"
        self.s3 = f"s3://bucket{S3Test.buckets}"
        self.server.curl("-X", "PUT", self.url)
        self.put({name: (self.dir / name).read_text() for name in ("customers", "orders")})
        self.join = ["node-jobs", f"{self.s3}/customers", f"{self.s3}/orders", f"{self.s3}/out", "--reducers", "3"]

    def put(self, objects):
        arguments = []
        for number, (key, content) in enumerate(objects.items()):
            (self.dir / f"upload{number}").write_bytes(content if isinstance(content, bytes) else content.encode())
            arguments += ["-T", self.dir / f"upload{number}", f"{self.url}/{quote(key)}"]
        self.server.curl(*arguments)

    def listed(self, query):
        page = ElementTree.fromstring(self.server.curl(f"{self.url}?encoding-type=url&{query}").stdout)
        return [unquote_plus(key.text) for key in page.findall(".//{*}Key")]

    def keys(self, prefix="out"):
        return self.listed(f"list-type=2&prefix={prefix}")

    def get(self, key):
        return self.server.curl(f"{self.url}/{quote(key)}").stdout.decode()

    def open_uploads(self):
        return self.server.open_uploads(self.url)

    def start_gated_writer(self, *options):
        """One whose tasks have begun their files, and wait for the gate."""
        job = self.start("mr", "streaming", "-input", f"{self.s3}/orders", "-output", f"{self.s3}/out", "-reducer", "NONE",
                         "-mapper", f"sh -c 'while [ ! -e {self.dir}/gate/open ]; do sleep 0.05; done; cat'", *options)
        wait_until(lambda: any("attempt-" in key for key in self.keys()), "an upload")
        return job

    def test_a_join_from_s3_to_s3_on_two_workers_that_lose_one(self):
        job = self.start(*self.join, "--workers", "2", "-D", "gate=gate", "--files", f"{self.s3}/customers#side")
        os.kill(self.await_workers_at_gate(1)[0], signal.SIGKILL)
        self.open_gate()
        self.output_of(job)
        parts = [f"out/part-r-0000{part}" for part in range(3)]
        self.assertEqual(self.keys(), ["out/_SUCCESS", *parts])
        self.assertEqual("".join(map(self.get, parts)), self.local_result())
        self.assertEqual(self.succeed("mr", "cat", f"{self.s3}/out"), self.local_result())
        self.assertEqual(self.open_uploads(), [])
        self.succeed("mr", "job", "report", "last", "report.html")
        for record in [self.dir / "report.html", *self.dir.glob("state/libmr/jobs/*")]:
            self.assertNotIn(SECRET.encode(), record.read_bytes())

    def test_listings_of_many_pages_globs_and_odd_names(self):
        names = [f"{number:04}" for number in range(1100)] + ODD_NAMES
        self.put({f"in put/{name}": name + "\n" for name in names} | {"in put/_hidden": "no\n", "in put2/deep/x": "deep\n"})
        self.succeed("sort-lines", f"{self.s3}/in put", f"{self.s3}/out é+%", "--reducers", "1")
        self.assertEqual(self.get("out é+%/part-r-00000").splitlines(), sorted(names, key=str.encode))
        for name in ODD_NAMES:
            self.assertEqual(self.succeed("mr", "cat", f"{self.s3}/in put/{name}"), name + "\n")
        self.assertEqual(self.succeed("mr", "cat", f"{self.s3}/in*/{{000[12],de?p/*}},{self.s3}/in put/1099"),
                         "0001\n0002\ndeep\n1099\n")

    def test_a_large_object_is_read_in_ranges_and_written_in_parts(self):
        text = "".join(f"{number:099}\n" for number in range(400_000))
        self.put({"large": text})
        for split_size in ("7M", "1G"):
            self.succeed("sort-lines", f"{self.s3}/large", f"{self.s3}/out", "--split-size", split_size, "--reducers", "1",
                         "--overwrite")
            self.assertTrue(self.get("out/part-r-00000") == text)

    def test_side_data_rejects_and_map_files(self):
        self.put({"upper.sh": "#!/bin/sh\nexec tr a-z A-Z\n", "sales": "m1,2,north\nm2,x,south\n",
                  "weather": "0" * 87 + "+00111\n"})
        self.succeed("mr", "streaming", "-files", f"{self.s3}/upper.sh", "-input", f"{self.s3}/sales", "-output",
                     f"{self.s3}/upper", "-mapper", "upper.sh")
        self.assertIn("M1,2,NORTH", self.get("upper/part-00000"))
        self.succeed("sales-by-model", f"{self.s3}/sales", f"{self.s3}/out", "--max-bad-records", "1")
        self.assertEqual(self.keys(), ["out/_SUCCESS", "out/_rejects/part-m-00000", "out/part-r-00000"])
        self.assertIn("m2,x,south", self.get("out/_rejects/part-m-00000"))
        self.succeed("sort-by-temperature", "-D", "format=map", f"{self.s3}/weather", f"{self.s3}/maps")
        self.assertIn("+00111", self.succeed("mr", "lookup", f"{self.s3}/maps", "11"))
        self.assertEqual(self.open_uploads(), [])

    def test_a_zip_as_side_data(self):
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            archive.writestr("greeting", "hello\n")
        self.put({"side.zip": packed.getvalue(), "line": "x\n"})
        self.succeed("mr", "streaming", "-archives", f"{self.s3}/side.zip#side", "-input", f"{self.s3}/line", "-output",
                     f"{self.s3}/greeted", "-mapper", "cat side/greeting -")
        self.assertIn("hello", self.get("greeted/part-00000"))

    def test_only_a_jobs_output_is_replaced_and_only_when_asked(self):
        self.succeed(*self.join)
        self.assertIn("already exists", self.errors_of(self.start(*self.join)))
        self.errors_of(self.start(*self.join, "--overwrite", "-D", "fail=true"))
        self.assertEqual(self.succeed("mr", "cat", f"{self.s3}/out"), self.local_result())
        self.assertIn("would remove the input",
                      self.errors_of(self.start("sort-lines", f"{self.s3}/out/*", f"{self.s3}/out/", "--overwrite")))
        self.succeed("sort-lines", f"{self.s3}/customers", f"{self.s3}/out", "--overwrite")
        self.assertEqual(self.keys(), ["out/_SUCCESS", "out/part-r-00000"])
        self.put({"out/notes.txt": "mine"})
        self.assertIn("holds notes.txt", self.errors_of(self.start(*self.join, "--overwrite")))

    def test_a_job_that_is_stopped_aborts_its_uploads(self):
        for options in ([], ["--workers", "2"]):
            for stop in (lambda job: job.terminate(), lambda job: self.succeed("mr", "job", "kill", "last")):
                job = self.start_gated_writer(*options)
                wait_until(lambda: "running" in self.succeed("mr", "job", "list"), "the record")
                self.assertNotEqual(self.open_uploads(), [])
                self.assertFalse(any("part-" in key for key in self.keys()))
                stop(job)
                self.errors_of(job)
                self.assertEqual((self.keys(), self.open_uploads()), ([], []))

    def test_the_next_job_cleans_up_after_one_that_was_killed(self):
        job = self.start_gated_writer()
        job.kill()
        job.wait()
        self.succeed(*self.join)
        self.assertEqual((len(self.keys()), self.open_uploads()), (4, []))

    def test_the_server_restarts_in_the_middle_of_a_job(self):
        job = self.start_gated_writer("--workers", "2", "--split-size", "50K")
        self.server.stop()
        self.open_gate()
        time.sleep(3)  # Longer than an endpoint is waited for that has never answered.
        self.server.start()
        self.output_of(job)
        self.assertTrue(self.succeed("mr", "cat", f"{self.s3}/out") == (self.dir / "orders").read_text().replace("\n", "\t\n"))

    def test_an_object_that_changes_fails_the_job(self):
        job = self.start_gated_writer("--threads", "1", "--split-size", "50K")
        self.put({"orders": (self.dir / "orders").read_text().replace("100", "200")})
        self.open_gate()
        self.assertIn("orders: the file changed", self.errors_of(job))
        self.assertEqual((self.keys(), self.open_uploads()), ([], []))

    def test_credentials_come_from_a_profile(self):
        (self.dir / ".aws").mkdir()
        (self.dir / ".aws/credentials").write_text(
            f"# keys\r\n[default]\r\naws_access_key_id = other\r\n[work]\r\naws_access_key_id = {KEY}\r\n"
            f"aws_secret_access_key={SECRET}\r\n")
        self.succeed(*self.join, "--workers", "1", AWS_PROFILE="work", AWS_ACCESS_KEY_ID="", AWS_SECRET_ACCESS_KEY="")

    def test_what_is_wrong_is_named(self):
        def complaint(source=f"{self.s3}/orders", target="out", **variables):
            errors = self.errors_of(self.start("wordcount", source, target, **variables))
            self.assertLessEqual(len(errors.splitlines()), 2)
            self.assertNotIn("hidden", errors)
            return errors

        self.assertIn("NoSuchBucket", complaint("s3://absent/orders"))
        self.assertIn("NoSuchBucket", complaint(target="s3://absent/out"))
        self.assertIn("No such file", complaint(f"{self.s3}/absent"))
        self.assertIn("no input matches", complaint(f"{self.s3}/absent*"))
        self.assertIn("no name for a bucket", complaint("s3://a@b/orders"))
        self.assertIn("InvalidAccessKeyId", complaint(AWS_ACCESS_KEY_ID="wrong"))
        self.assertIn("SignatureDoesNotMatch", complaint(AWS_SECRET_ACCESS_KEY="hidden"))
        self.assertRegex(complaint(AWS_SESSION_TOKEN="hidden"), "token|InvalidAccessKeyId")
        self.assertIn("no credentials", complaint(AWS_ACCESS_KEY_ID=""))
        self.assertIn("of the form", complaint(AWS_ENDPOINT_URL=self.server.address))
        with socket.socket() as closed:
            closed.bind(("127.0.0.1", 0))
            self.assertIn("Check AWS_ENDPOINT_URL", complaint(AWS_ENDPOINT_URL=f"http://127.0.0.1:{closed.getsockname()[1]}"))


main(sys.argv[3:])
