"""An OpenAI-compatible server on loopback that says what it is told to."""

import base64
import io
import json
import threading
import zlib
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from PIL import Image

DESCRIPTION = (
    "Two tangerines and a nectarine lie on the left, and cereal, banana chips and nuts on the right."
)
FACTS = """\
left(tangerine, 2)
left(nectarine, 1)
right(cereal, irrel)
right(banana_chip, irrel)
right(nut, irrel)"""

# How each stage's prompt starts.
STAGES = {
    "Describe": "describe",
    "Translate": "formalise",
    "A description": "synonym",
    "Summarise": "summarise",
    "Name up to": "keywords",
    "Write a rule file": "draft",
}


@dataclass
class Request:
    body: dict
    authorization: str
    path: str
    # Its place among the requests of its stage.
    number: int = 0

    @property
    def parts(self):
        content = self.body["messages"][0]["content"]
        return [{"text": content}] if isinstance(content, str) else content

    @property
    def text(self):
        return "".join(part.get("text", "") for part in self.parts)

    @property
    def images(self):
        urls = [part["image_url"]["url"] for part in self.parts if "image_url" in part]
        return [Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))) for url in urls]

    @property
    def stage(self):
        if "input" in self.body:
            return "embed"
        return next(stage for start, stage in STAGES.items() if self.text.startswith(start))


def completion(content, finish_reason="stop", **message):
    choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish_reason}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 10}}


def failure(status, message="it went wrong"):
    return status, {"error": {"message": message}}


def bags_of_words(request):
    rows = []
    for index, text in enumerate(request.body["input"]):
        counts = Counter(zlib.crc32(word.encode()) % 256 for word in text.lower().split())
        rows.append({"index": index, "embedding": [counts[place] for place in range(256)]})
    return 200, {"data": rows, "usage": {"prompt_tokens": 5}}


class ScriptedServer(ThreadingHTTPServer):
    """`script` gives each stage a reply: text, a status and a body, a list of them in turn, or a function."""

    request_queue_size = 128

    def __init__(self, delay=0.0):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.delay = delay
        self.script = {
            "describe": DESCRIPTION,
            "formalise": FACTS,
            "synonym": "none of these",
            "summarise": '{"left": "two tangerines and a nectarine"}',
            "embed": bags_of_words,
        }
        self.requests = []
        self.most_at_once = 0
        self.closing = threading.Event()
        self._at_once = 0
        self._lock = threading.Lock()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def of(self, stage):
        return [request for request in self.requests if request.stage == stage]

    def answer(self, request):
        with self._lock:
            request.number = len(self.of(request.stage))
            self.requests.append(request)
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        self.closing.wait(self.delay)
        reply = self.script[request.stage]
        if isinstance(reply, list):
            reply = reply[min(request.number, len(reply) - 1)]
        if callable(reply):
            reply = reply(request)
        with self._lock:
            self._at_once -= 1
        return reply if isinstance(reply, tuple) else completion(reply)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.send(*self.server.answer(Request(body, self.headers["Authorization"], self.path)))

    def do_GET(self):
        self.send(*self.server.script.get(self.path, failure(404)))

    def send(self, status, answer):
        content = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
        # A client that has timed out is gone.
        with suppress(OSError):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(content)))
            self.send_header("Retry-After-Ms", "1")
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass
