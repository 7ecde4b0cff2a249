"""An S3 in memory, with a switch for each trait that some provider documents, and a hook for faults."""
import base64
import hashlib
import hmac
import re
import threading
import time
import uuid
from dataclasses import dataclass, field
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote, unquote
from xml.sax.saxutils import escape

from s3_servers import KEY, SECRET, Server


@dataclass
class Traits:
    equal_parts: bool = False  # R2
    no_preconditions: bool = False  # Google, on multipart uploads
    needs_checksums: bool = False  # AWS, with Object Lock
    plain_keys: bool = False  # It ignores encoding-type.
    later_upload_wins: bool = False  # AWS, with versioning
    allowed_prefixes: tuple = ("",)  # A policy
    largest_copy: int = 5 << 30  # AWS
    seconds_to_complete: float = 0  # AWS sends spaces meanwhile.
    page_size: int = 1000


@dataclass
class Stored:
    data: bytes = b""
    metadata: dict = field(default_factory=dict)
    begun: float = field(default_factory=time.time)
    modified: float = field(default_factory=time.time)
    parts: dict = field(default_factory=dict)


class Refuse(Exception):
    """With a status and a code. A hook may raise it."""


class CutShort(Exception):
    """From a hook: the status is 200, and the body ends early."""


def tag_of(data):
    return f'"{hashlib.md5(data).hexdigest()}"'


def xml(name, *children, **fields):
    return f"<{name}>{''.join(f'<{key}>{escape(str(value))}</{key}>' for key, value in fields.items())}{''.join(children)}</{name}>"


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def serve(self):
        mock = self.mock = self.server.mock
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path, _, query = self.path.partition("?")
        self.bucket, _, self.key = unquote(path[1:]).partition("/")
        self.query = dict(parse_qsl(query, keep_blank_values=True))
        self.completes = self.command == "POST" and "uploadId" in self.query
        try:
            if len(self.body) != int(self.headers.get("Content-Length", 0)):
                raise Refuse(400, "IncompleteBody")
            self.check_signature(path, query)
            mock.before(self)
            with mock.lock:
                status, headers, body = self.answer()
            mock.after(self)
        except Refuse as refusal:
            status, headers, body = refusal.args[0], {}, xml("Error", Code=refusal.args[1], Message=refusal.args[-1])
        except CutShort:
            status, headers, body = 200, {}, '<?xml version="1.0"?>\n<CompleteMultipartUploadResult><Loc'
        body = body.encode() if isinstance(body, str) else body
        spaces = round(mock.traits.seconds_to_complete / 10) if self.completes else 0
        self.send_response(status)
        for name, value in {**headers, "Content-Length": spaces + len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        for _ in range(spaces):
            time.sleep(10)
            self.wfile.write(b" ")
        if self.command != "HEAD":
            self.wfile.write(body)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = serve

    def check_signature(self, path, query):
        key, scope, names, signature = re.search(r"Credential=([^/]*)/(\S*), SignedHeaders=(\S*), Signature=(\w*)",
                                                 self.headers["Authorization"]).groups()
        if key != KEY:
            raise Refuse(403, "InvalidAccessKeyId")
        if "x-amz-security-token" in self.headers:
            raise Refuse(400, "InvalidToken", "The provided token is malformed.")
        lines = "".join(f"{name}:{self.headers[name]}\n" for name in names.split(";"))
        content = self.headers["x-amz-content-sha256"]
        request = hashlib.sha256("\n".join([self.command, path, query, lines, names, content]).encode()).hexdigest()
        digest = f"AWS4{SECRET}".encode()
        for part in [*scope.split("/"), f"AWS4-HMAC-SHA256\n{self.headers['x-amz-date']}\n{scope}\n{request}"]:
            digest = hmac.digest(digest, part.encode(), "sha256")
        if digest.hex() != signature or content not in ("UNSIGNED-PAYLOAD", hashlib.sha256(self.body).hexdigest()):
            raise Refuse(403, "SignatureDoesNotMatch")

    def answer(self):
        mock, traits = self.mock, self.mock.traits
        if not self.bucket or (self.command == "PUT" and not self.key):
            mock.buckets.setdefault(self.bucket, {})
            return 200, {}, ""
        if self.bucket not in mock.buckets:
            raise Refuse(404, "NoSuchBucket")
        self.objects = mock.buckets[self.bucket]
        if not (self.key or self.query.get("prefix", "")).startswith(traits.allowed_prefixes):
            raise Refuse(403, "AccessDenied")
        if not self.key:
            return 200, {}, self.listing()
        if "uploads" in self.query or "uploadId" in self.query:
            return self.multipart()
        if self.command == "DELETE":
            self.objects.pop(self.key, None)
            return 204, {}, ""
        if self.command != "PUT":
            return self.read()
        source = self.source()
        if "x-amz-copy-source" in self.headers and len(source.data) > traits.largest_copy:
            raise Refuse(400, "InvalidRequest")
        self.objects[self.key] = Stored(source.data, source.metadata)
        return 200, {"ETag": tag_of(source.data)}, xml("CopyObjectResult") if "x-amz-copy-source" in self.headers else ""

    def source(self):
        if "x-amz-copy-source" in self.headers:
            stored = self.stored(unquote(self.headers["x-amz-copy-source"]).split("/", 2)[2])
            return Stored(self.ranged(stored.data, "x-amz-copy-source-range"), stored.metadata)
        checksum = base64.b64encode(hashlib.md5(self.body).digest()).decode()
        if self.headers.get("Content-MD5", None if self.mock.traits.needs_checksums else checksum) != checksum:
            raise Refuse(400, "InvalidRequest", "Content-MD5 is missing or wrong.")
        return Stored(self.body)

    def stored(self, key):
        if key not in self.objects:
            raise Refuse(404, "NoSuchKey") if self.mock.traits.allowed_prefixes == ("",) else Refuse(403, "AccessDenied")
        return self.objects[key]

    def ranged(self, data, header):
        first, last = map(int, re.findall(r"\d+", self.headers.get(header, f"0-{len(data)}")))
        return data[first:last + 1]

    def read(self):
        stored = self.stored(self.key)
        tag = tag_of(stored.data)
        if self.headers.get("If-Match", tag) != tag:
            raise Refuse(412, "PreconditionFailed")
        headers = {"ETag": tag, "Last-Modified": formatdate(stored.modified, usegmt=True), **stored.metadata}
        return 206 if "Range" in self.headers else 200, headers, self.ranged(stored.data, "Range")

    def listing(self):
        traits, prefix = self.mock.traits, self.query.get("prefix", "")
        entries = {}
        for key in self.objects:
            if key.startswith(prefix):
                folder, slash, _ = key[len(prefix):].partition("/") if "delimiter" in self.query else ("", "", "")
                entries[prefix + folder + slash if slash else key] = None if slash else self.objects[key]
        rest = sorted(name for name in entries if name.encode().hex() > self.query.get("continuation-token", ""))
        page = rest[:min(int(self.query.get("max-keys", 1000)), traits.page_size)]
        encoded = str if traits.plain_keys else quote
        items = [xml("Contents", Key=encoded(name), Size=len(entries[name].data), ETag=tag_of(entries[name].data))
                 if entries[name] else xml("CommonPrefixes", Prefix=encoded(name)) for name in page]
        more = {"IsTruncated": "true", "NextContinuationToken": page[-1].encode().hex()} if page != rest else {}
        return xml("ListBucketResult", *items, **more, **({} if traits.plain_keys else {"EncodingType": "url"}))

    def multipart(self):
        traits, uploads = self.mock.traits, self.mock.uploads
        if traits.no_preconditions and "If-None-Match" in self.headers:
            raise Refuse(400, "NotImplemented")
        name = (self.bucket, self.key, self.query.get("uploadId") or uuid.uuid4().hex)
        if "uploads" in self.query:
            uploads[name] = Stored(metadata={key: value for key, value in self.headers.items() if key.startswith("x-amz-meta-")})
            return 200, {}, xml("InitiateMultipartUploadResult", UploadId=name[2])
        if name not in uploads:
            raise Refuse(404, "NoSuchUpload")
        upload = uploads[name]
        if self.command == "DELETE":
            del uploads[name]
            return 204, {}, ""
        if self.command == "PUT":
            data = upload.parts[self.query["partNumber"]] = self.source().data
            return 200, {"ETag": tag_of(data)}, xml("CopyPartResult", ETag=tag_of(data)) if "x-amz-copy-source" in self.headers else ""
        listed = re.findall(r"<PartNumber>(\d+)</PartNumber><ETag>(.*?)</ETag>", self.body.decode())
        parts = [upload.parts[number] for number, tag in listed if tag_of(upload.parts.get(number, b"?")) == tag]
        sizes = {len(part) for part in parts[:-1]}
        if len(parts) != len(listed) or min(sizes, default=5 << 20) < 5 << 20 or (traits.equal_parts and len(sizes) > 1):
            raise Refuse(400, "InvalidPart")
        del uploads[name]
        if not (traits.later_upload_wins and self.key in self.objects and self.objects[self.key].begun > upload.begun):
            self.objects[self.key] = Stored(b"".join(parts), upload.metadata, upload.begun)
        return 200, {}, xml("CompleteMultipartUploadResult", Key=self.key)


class QuietServer(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, *_):
        """Clients are killed in the middle of requests."""


class Mock(Server):
    program = "python3"

    def __init__(self, directory):
        self.buckets, self.uploads, self.lock = {}, {}, threading.Lock()
        self.reset()
        super().__init__(directory)

    def reset(self):
        self.traits = Traits()
        self.before = self.after = lambda request: None

    def start(self):
        self.reset()
        self.server = QuietServer(("127.0.0.1", self.ports[0]), Handler)
        self.server.mock = self
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()

    def stop(self):
        def refuse(_):
            raise Refuse(503, "ServiceUnavailable")
        self.before = refuse
        self.server.shutdown()
        self.server.server_close()

    def open_uploads(self, bucket_url):
        return [name for name in self.uploads if bucket_url.endswith("/" + name[0])]
