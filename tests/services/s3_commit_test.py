#!/usr/bin/python3
"""The providers' traits, AWS's configuration files, and faults at each request of a commit, on the mock."""
import copy
import itertools
import random
import sys
import tempfile
import threading
import time

from jobs import JobTest, main, wait_until
from s3_mock import CutShort, Mock, Refuse, Stored, Traits
from s3_servers import KEY, SECRET, free_ports

NEW = ["sort-lines", "s3://b/new", "s3://b/out", "--reducers", "2", "--quiet", "--no-history"]
OLD = ["sort-lines", "s3://b/old", "s3://b/out", "--reducers", "3", "--quiet", "--no-history"]
NEW_OUTPUT = {"out/_SUCCESS": b"", "out/part-r-00000": b"x\n", "out/part-r-00001": b"y\n"}
OLD_OUTPUT = {"out/_SUCCESS": b"", "out/part-r-00000": b"a\n", "out/part-r-00001": b"b\n", "out/part-r-00002": b"c\n"}


class MockTest(JobTest):
    def setUp(self):
        super().setUp()
        self.mock = Mock(self.enterContext(tempfile.TemporaryDirectory()))
        self.addCleanup(self.mock.stop)
        self.environment = self.mock.environment
        self.objects = self.mock.buckets["b"] = {"old": Stored(b"c\nb\na\n"), "new": Stored(b"y\nx\n")}

    def output(self, hidden=False):
        return {key: stored.data for key, stored in self.objects.items() if key.startswith("out/") and (hidden or "/_mr-" not in key)}

    def expect_clean(self, output):
        self.assertEqual((self.output(hidden=True), self.mock.uploads), (output, {}))

    def start_held_at_its_lock(self, *command):
        """Returns the job, whose uploads are ready, and what lets it go on."""
        arrived, go_on = threading.Event(), threading.Event()

        def hold(request):
            if "commit-by" in request.key and not arrived.is_set():
                arrived.set()
                go_on.wait()
        self.mock.before = hold
        self.addCleanup(go_on.set)
        job = self.start(*command)
        wait_until(arrived.is_set, "the commit")
        return job, go_on.set


class Providers(MockTest):
    def test_a_complete_whose_answer_is_cut_short_is_no_success(self):
        cut = set()

        def cut_first(request):
            if request.completes and request.key not in cut:
                cut.add(request.key)
                raise CutShort()
        for hook in ("before", "after"):
            cut.clear()
            setattr(self.mock, hook, cut_first)
            self.succeed(*NEW, "--overwrite")
            self.expect_clean(NEW_OUTPUT)
            self.mock.reset()

    def test_a_slow_complete_is_awaited_without_a_second_request(self):
        completes = []
        self.mock.traits.seconds_to_complete = 40
        self.mock.before = lambda request: request.completes and completes.append(request.key)
        self.succeed(*NEW)
        self.assertEqual(len(completes), 2)
        self.expect_clean(NEW_OUTPUT)

    def test_all_traits_at_once(self):
        text = b"".join(b"%099d\n" % number for number in range(400_000))
        self.objects["in/a+b 100%25"] = Stored(text)
        self.mock.traits = Traits(equal_parts=True, no_preconditions=True, needs_checksums=True, plain_keys=True,
                                  allowed_prefixes=("in/", "out/"), largest_copy=1000, page_size=2)
        for _ in range(2):
            self.succeed("sort-lines", "s3://b/in", "s3://b/out", "--reducers", "1", "--overwrite")
            self.assertTrue(self.output(hidden=True) == {"out/_SUCCESS": b"", "out/part-r-00000": text})

    def test_an_empty_object_beside_a_directory_stands_for_it(self):
        self.objects.update({"logs": Stored(), "logs/a.txt": Stored(b"line\n"), "empty": Stored()})
        self.assertEqual(self.succeed("mr", "cat", "s3://b/logs,s3://b/empty"), "line\n")

    def test_of_two_overlapping_jobs_one_output_is_whole(self):
        for traits, options, status, output in ((Traits(), [], 1, OLD_OUTPUT), (Traits(), ["--overwrite"], 0, NEW_OUTPUT),
                                                (Traits(later_upload_wins=True), ["--overwrite"], 1, OLD_OUTPUT)):
            for key in self.output():
                del self.objects[key]
            self.mock.traits = traits
            first, go_on = self.start_held_at_its_lock(*NEW, *options)
            self.succeed(*OLD)
            go_on()
            self.assertEqual(first.wait(), status)
            self.expect_clean(output)

    def test_jobs_that_commit_at_once_take_turns(self):
        jobs = [self.start(*command, "--overwrite") for command in (OLD, NEW) * 3]
        self.assertIn(0, [job.wait() for job in jobs])
        self.assertIn(self.output(), (OLD_OUTPUT, NEW_OUTPUT))

    def test_what_another_host_has_left_goes_only_when_it_is_old(self):
        name = "0123456789abcdef-1-1-1-0"
        claim = self.objects[f"out/_mr-staging-commit-by-{name}"] = Stored()
        sign = self.objects[f"out/_mr-staging-{name}/alive"] = Stored()
        job = self.start(*NEW)
        time.sleep(1)
        self.assertEqual((job.poll(), self.output()), (None, {}))
        claim.modified -= 90
        self.output_of(job)
        self.expect_clean({**NEW_OUTPUT, f"out/_mr-staging-{name}/alive": b""})
        sign.modified -= 8 * 24 * 3600
        self.succeed(*NEW, "--overwrite")
        self.expect_clean(NEW_OUTPUT)


class Faults(MockTest):
    def strike_at_each_request(self, strike):
        """Yields each job that was struck, with what was there before it. The seed says on which side of the request."""
        draw = random.Random(1)
        for before in ({}, OLD_OUTPUT):
            if before:
                self.succeed(*OLD, "--overwrite")
            start = copy.deepcopy(self.objects)
            for victim in itertools.count():
                requests, ready = itertools.count(), threading.Event()
                self.is_struck = False

                def hook(request):
                    ready.wait()
                    if next(requests) == victim:
                        self.is_struck = True
                        strike(job, request)
                self.objects.clear()
                self.objects.update(copy.deepcopy(start))
                self.mock.uploads.clear()
                setattr(self.mock, draw.choice(["before", "after"]), hook)
                job = self.start(*NEW, *(["--overwrite"] if before else []))
                ready.set()
                job.communicate()
                self.mock.reset()
                if not self.is_struck:
                    self.assertGreater(victim, 25)
                    break
                print(f"struck request {victim}, with {len(before)} old objects")
                yield job, before

    def expect_whole_after_a_reader(self, before):
        reader = self.start("mr", "cat", "s3://b/out")
        text = reader.communicate()[0]
        self.assertIn(self.output(), (before, NEW_OUTPUT))
        self.assertEqual(text.encode(), b"".join(data for _, data in sorted(self.output().items())))

    def test_a_refusal_leaves_the_old_or_the_new_output_at_once(self):
        def refuse(*_):
            raise Refuse(403, "AccessDenied")
        for job, before in self.strike_at_each_request(refuse):
            self.assertEqual(self.output(), before if job.returncode else NEW_OUTPUT)

    def test_a_passing_error_changes_nothing(self):
        def fail(*_):
            raise Refuse(500, "InternalError")
        for job, _ in self.strike_at_each_request(fail):
            self.assertEqual((job.returncode, self.output(hidden=True)), (0, NEW_OUTPUT))

    def test_after_an_outage_the_next_reader_finds_one_output(self):
        def refuse_all(*_):
            self.mock.before = refuse_all
            raise Refuse(403, "ExpiredToken")
        for job, before in self.strike_at_each_request(refuse_all):
            self.assertTrue(job.returncode != 0 or self.output() == NEW_OUTPUT)
            self.expect_whole_after_a_reader(before)

    def test_after_a_kill_the_next_reader_finds_one_output_and_the_next_writer_cleans_up(self):
        for _, before in self.strike_at_each_request(lambda job, _: job.kill()):
            self.expect_whole_after_a_reader(before)
            self.succeed(*OLD, "--overwrite")
            self.assertEqual(self.output(hidden=True), OLD_OUTPUT)


class Outage(MockTest):
    def test_a_task_whose_worker_runs_out_of_tries_moves_to_another(self):
        failures = []

        def fail_for_a_minute(request):
            if "Range" in request.headers and (not failures or failures[-1] - failures[0] < 63):
                failures.append(time.monotonic())
                raise Refuse(503, "SlowDown")
        self.mock.before = fail_for_a_minute
        self.succeed(*NEW, "--workers", "2", "--counters", "counters")
        self.expect_clean(NEW_OUTPUT)
        self.assertIn('"NUM_FAILED_MAPS":1', (self.dir / "counters").read_text())


class Configuration(MockTest):
    def read_with(self, config, credentials="", **variables):
        (self.dir / ".aws").mkdir(exist_ok=True)
        self.environment = {}
        keys = f"aws_access_key_id = {KEY}\naws_secret_access_key = {SECRET}"
        for name, text in (("config", config), ("credentials", credentials)):
            (self.dir / ".aws" / name).write_text(
                text.format(keys=keys, right=f"http://{self.mock.address}", wrong=f"http://127.0.0.1:{free_ports(1)[0]}"))
        return self.start("mr", "cat", "s3://b/new", **variables)

    def test_files_as_the_tools_of_aws_read_them(self):
        unused = "[profile other]\ns3 =\n  max_concurrent_requests = 5\ns3api =\n  max_concurrent_requests = 5\n"
        for config, credentials, variables in (
            (unused + "[profile default]\n{keys}\nendpoint_url = {right}", "[default]\nendpoint_url = {right}", {}),
            ("[default]\nendpoint_url = {wrong}\n[profile default]\n{keys}\nendpoint_url = {right}", "", {}),
            ("[default]\n{keys}\nendpoint_url = {wrong}\nservices = x\n[services x]\nsts =\n  endpoint_url = {wrong}\n"
             "s3 =\n  endpoint_url = {right}", "", {}),
            ("[default]\nendpoint_url = {wrong}\ns3 =\n\tendpoint_url = {right}\n{keys}", "", {}),
            ('\ufeff[profile "my work"] # ours\r\n  Endpoint_URL: {right}\r\n  aws_access_key_id=' + KEY,
             f"[my work]\naws_secret_access_key = {SECRET}",
             {"AWS_DEFAULT_PROFILE": "my work"}),
        ):
            with self.subTest(config):
                self.assertEqual(self.output_of(self.read_with(config, credentials, **variables)), "y\nx\n")

    def test_what_is_named_has_to_be_there(self):
        start = "[default]\n{keys}\nendpoint_url = {wrong}\n"
        self.assertIn("[services x]", self.errors_of(self.read_with(start + "services = x")))
        self.assertIn("no AWS profile work", self.errors_of(self.read_with(start, AWS_PROFILE="work")))
        self.assertIn("config:5:", self.errors_of(self.read_with(start + "  region = x")))


main(sys.argv[2:])
