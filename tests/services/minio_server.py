"""A MinIO server on loopback, with update checks and telemetry off."""
import shutil
import socket
import subprocess

from jobs import wait_until

KEY, SECRET = "test-key", "test/secret+7"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


class Server:
    def __init__(self, directory):
        self.directory = directory
        self.address = f"127.0.0.1:{free_port()}"
        self.environment = {"AWS_ENDPOINT_URL": f"http://{self.address}", "AWS_ACCESS_KEY_ID": KEY,
                            "AWS_SECRET_ACCESS_KEY": SECRET}
        self.start()

    def start(self):
        self.process = subprocess.Popen(
            [shutil.which("minio"), "server", "--quiet", "--address", self.address, f"{self.directory}/data"],
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
            env={"HOME": self.directory, "MINIO_UPDATE": "off", "MINIO_BROWSER": "off", "MINIO_CALLHOME_ENABLE": "off",
                 "MINIO_ROOT_USER": KEY, "MINIO_ROOT_PASSWORD": SECRET})
        wait_until(lambda: self.curl(f"http://{self.address}/", check=False).returncode == 0, "the server")

    def stop(self):
        self.process.kill()
        self.process.wait()

    def curl(self, *arguments, check=True):
        return subprocess.run(
            ["curl", "-sf", "--noproxy", "*", "--aws-sigv4", "aws:amz:us-east-1:s3", "--user", f"{KEY}:{SECRET}",
             "-H", "x-amz-content-sha256: UNSIGNED-PAYLOAD", *arguments], check=check, capture_output=True)
