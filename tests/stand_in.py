"""A local server that speaks enough of the OpenAI, Anthropic and Ollama protocols."""

import json
import re
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class StandIn(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.status, self.delay = [], 200, 0
        self.reply = lambda options: json.dumps({"choice": options[0]})

    def handle_error(self, request, client_address):
        """A client that has given up is expected."""


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_POST(self):
        request = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.server.requests.append(request)
        time.sleep(self.server.delay)
        options = re.search(r'"enum": ?(\[.*?\])', request)
        text = self.server.reply(json.loads(options[1]) if options else None)
        body = self._body(text) if self.server.status == 200 else {"error": {"message": text}}
        self.send_response(self.server.status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode() + b"\n")

    def _body(self, text):
        message = {"role": "assistant", "content": text}
        if self.path.endswith("/api/chat"):
            return {"model": "m", "message": message, "done": True, "done_reason": "stop"}
        if self.path.endswith("/chat/completions"):
            choice = {"index": 0, "message": message, "finish_reason": "stop"}
            return {"id": "1", "object": "chat.completion", "model": "m", "choices": [choice]}
        block = {"type": "text", "text": text}
        if text.startswith("{"):
            block = {"type": "tool_use", "id": "1", "name": "choice", "input": json.loads(text)}
        usage = {"input_tokens": 1, "output_tokens": 1}
        return message | {
            "id": "1",
            "type": "message",
            "model": "m",
            "content": [block],
            "usage": usage,
        }
