"""Servers that speak S3 on loopback, with update checks and telemetry off."""
import json
import shutil
import socket
import subprocess
from contextlib import ExitStack
from pathlib import Path
from xml.etree import ElementTree

from jobs import wait_until

KEY, SECRET = "test-key", "test/secret+7"


def free_ports(count):
    with ExitStack() as taken:
        return [taken.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


class Server:
    """A subclass has the `program` that it needs, and its `command` and `variables`."""

    variables = {}

    def __init__(self, directory):
        self.directory = directory
        self.ports = free_ports(8)
        self.address = f"127.0.0.1:{self.ports[0]}"
        self.environment = {"AWS_ENDPOINT_URL": f"http://{self.address}", "AWS_ACCESS_KEY_ID": KEY,
                            "AWS_SECRET_ACCESS_KEY": SECRET}
        self.start()

    def start(self):
        self.process = subprocess.Popen([shutil.which(self.program), *self.command()], cwd=self.directory, stdout=subprocess.DEVNULL,
                                        stderr=subprocess.DEVNULL, env={"HOME": self.directory, **self.variables})
        wait_until(lambda: self.curl(f"http://{self.address}/", check=False).returncode == 0, "the server")

    def stop(self):
        self.process.kill()
        self.process.wait()

    def curl(self, *arguments, check=True):
        return subprocess.run(
            ["curl", "-sf", "--noproxy", "*", "--aws-sigv4", "aws:amz:us-east-1:s3", "--user", f"{KEY}:{SECRET}",
             "-H", "x-amz-content-sha256: UNSIGNED-PAYLOAD", *arguments], check=check, capture_output=True)

    def open_uploads(self, bucket_url):
        return [key.text for key in ElementTree.fromstring(self.curl(f"{bucket_url}?uploads=").stdout).findall(".//{*}Upload/{*}Key")]


class Minio(Server):
    program = "minio"
    variables = {"MINIO_UPDATE": "off", "MINIO_BROWSER": "off", "MINIO_CALLHOME_ENABLE": "off", "MINIO_ROOT_USER": KEY,
                 "MINIO_ROOT_PASSWORD": SECRET}

    def command(self):
        return ["server", "--quiet", "--address", self.address, "data"]

    def open_uploads(self, bucket_url):
        """It lists them only for a whole key."""
        return list(Path(self.directory, "data/.minio.sys/multipart").glob("*/*/xl.meta"))


class SeaweedFs(Server):
    program = "weed"

    def command(self):
        identity = {"name": "test", "credentials": [{"accessKey": KEY, "secretKey": SECRET}], "actions": ["Admin"]}
        Path(self.directory, "s3.json").write_text(json.dumps({"identities": [identity]}))
        ports = [f"-{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
        return ["server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.peers=none",
                "-master.volumeSizeLimitMB=256", "-volume.max=500", "-volume.minFreeSpace=0", "-s3", "-s3.config=s3.json",
                "-s3.port.iceberg=0", "-s3.localSocket=s3.socket", "-filer.localSocket=filer.socket",
                *(f"{option}={port}" for option, port in zip(ports, self.ports))]
