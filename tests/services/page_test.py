#!/usr/bin/python3
"""Drives the web page in headless Chromium.

Usage: page_test.py BIN_DIR [SCREENSHOT_DIR]
"""
import http.client
import os
import shutil
import sys
from pathlib import Path
from urllib.parse import urlsplit

from jobs import JobTest, main, require

try:
    from selenium import webdriver
    from selenium.common.exceptions import NoSuchElementException, StaleElementReferenceException
    from selenium.webdriver.chrome.service import Service
    from selenium.webdriver.common.by import By
    from selenium.webdriver.support.wait import WebDriverWait
except ImportError:
    webdriver = None
require(webdriver and shutil.which("chromium") and shutil.which("chromedriver"), "chromium, chromium-driver and python3-selenium")

SCREENSHOTS = Path(sys.argv[2]).resolve() if len(sys.argv) > 2 else None
MARKUP = '</script><img src=x onerror="window.injected=1"><b>bold</b>'


def start_browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ("headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking",
                 "disable-component-update", "disable-sync", "disable-dev-shm-usage", "no-proxy-server",
                 "host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1", "window-size=1500,1000"):
        options.add_argument("--" + flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


class PageTest(JobTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = start_browser()
        cls.addClassCleanup(cls.browser.quit)

    def setUp(self):
        super().setUp()
        self.address = self.start("mr", "ui").stdout.readline().strip()

    def tearDown(self):
        self.assertIsNone(self.browser.execute_script("return window.injected"))
        self.assertEqual(self.browser.find_elements(By.CSS_SELECTOR, "img, td b, pre b"), [])
        self.browser.get("about:blank")
        self.assertEqual(self.browser.get_log("browser"), [])

    def start_job(self, *options):
        return self.start("node-jobs", "customers", "orders", "out", "--overwrite", "-D", "strategy=shuffle", "-D",
                          "note=" + MARKUP, "--reducers", "4", "--files", "customers#<i>side", *options)

    def await_text(self, selector, text):
        WebDriverWait(self.browser, 60, 0.05, (NoSuchElementException, StaleElementReferenceException)).until(
            lambda browser: text in browser.find_element(By.CSS_SELECTOR, selector).text, f"no {text!r} in {selector}")

    def pixels_in(self, variable):
        """How much of the timeline has that color of the style sheet."""
        return self.browser.execute_script("""
            const canvas = document.getElementById('timeline');
            const wanted = getComputedStyle(canvas).getPropertyValue(arguments[0]).trim();
            const pixels = new DataView(canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.buffer);
            let count = 0;
            for (let at = 0; at < pixels.byteLength; at += 4) count += pixels.getUint32(at) >>> 8 === parseInt(wanted.slice(1), 16);
            return count;""", variable)

    def look(self, name):
        for scheme in ("dark", "light") if SCREENSHOTS else ():
            self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia",
                                         {"features": [{"name": "prefers-color-scheme", "value": scheme}]})
            self.browser.set_window_size(1500, self.browser.execute_script("return document.body.scrollHeight") + 150)
            self.browser.save_screenshot(str(SCREENSHOTS / f"{name}-{scheme}.png"))

    def test_a_running_job_is_followed_to_its_end(self):
        self.browser.get(self.address)
        self.await_text("#notice", "No job has run yet")
        job = self.start_job("-D", "gate=gate", "--workers", "2", "--threads", "1")
        self.await_text("#overview .pill", "running")
        self.await_text("#counters", MARKUP + " 2")
        self.await_text("#logs pre", MARKUP)
        self.await_text("#side-data", "<i>side 2 ")
        self.await_text("#stages", "waiting")
        self.look("running")

        os.kill(self.await_workers_at_gate(2)[0], 9)
        self.await_text("#legend", "1 failed or lost")
        self.open_gate()
        self.assertEqual(job.wait(), 0)
        self.await_text("#overview .pill", "succeeded")
        self.await_text("#counters", MARKUP + " 4")
        self.await_text("#side-data", "<i>side 0 ")
        self.await_text("#workers", "lost")
        self.await_text("#graph", "20k rows")
        self.await_text("#partitions td", '"7"')
        self.assertGreater(self.pixels_in("--failed"), 0)
        self.look("finished")

        self.browser.find_element(By.ID, "counter-filter").send_keys("LOST")
        self.assertEqual(self.browser.find_element(By.ID, "counters").text.splitlines()[1:], ["built in LOST_WORKERS 1"])

    def test_a_failed_job_is_chosen_from_the_list(self):
        self.assertEqual(self.start_job("-D", "fail=true", "--name", MARKUP).wait(), 1)
        self.assertEqual(self.start_job().wait(), 0)
        self.browser.get(self.address)
        self.await_text("#overview .pill", "succeeded")
        self.assertEqual(self.pixels_in("--failed"), 0)
        self.browser.find_element(By.CSS_SELECTOR, "#jobs a.failed").click()
        self.await_text("#overview .pill", "failed")
        self.await_text("h1", MARKUP)
        self.await_text("#overview pre", MARKUP)
        self.await_text("#logs summary", "failed Stage 3")
        self.await_text("#stages", "stopped")
        self.assertGreater(self.pixels_in("--failed"), 0)
        self.look("failed")

    def test_a_report_needs_no_server(self):
        self.assertEqual(self.start_job("--split-size", "100").wait(), 0)
        self.assertEqual(self.start("mr", "job", "report", "last", "report.html").wait(), 0)
        self.browser.get((self.dir / "report.html").as_uri())
        self.await_text("#counters", MARKUP + " 4")
        self.assertEqual(self.browser.execute_script("return performance.getEntriesByType('resource')"), [])
        timeline = self.browser.find_element(By.ID, "timeline")
        self.browser.execute_script("arguments[0].scrollIntoView()", timeline)
        webdriver.ActionChains(self.browser).move_to_element_with_offset(timeline, 0, 34 - timeline.size["height"] // 2).perform()
        self.await_text("#tip", "orders from byte")
        self.look("report")

    def test_every_request_needs_the_token(self):
        address = urlsplit(self.address)

        def status_of(path):
            connection = http.client.HTTPConnection(address.hostname, address.port)
            self.addCleanup(connection.close)
            connection.request("GET", path)
            return connection.getresponse().status

        self.assertEqual(address.hostname, "127.0.0.1")
        for path in ("/", "/jobs", "/jobs/last", "/jobs?token=", "/jobs?token=" + "0" * 32):
            self.assertEqual(status_of(path), 403, path)
        self.assertEqual(status_of("/jobs?" + address.query), 200)
        self.assertEqual(status_of("/jobs/..%2Fcustomers?" + address.query), 404)


main()
