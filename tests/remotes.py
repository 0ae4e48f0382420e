"""Stand-ins for a remote model, on a free loopback port."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.seen.append((self.path, self.headers))
        reply = self.server.respond(request)
        status, body, headers = (*reply, {})[:3] if isinstance(reply, tuple) else (200, reply, {})
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        with suppress(ConnectionError):  # the client may have given up
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64


@contextmanager
def remote(respond):
    """`respond(request)` gives a body, or (status, body), or (status, body, headers). It may be swapped on the server."""
    with Server(("127.0.0.1", 0), Handler) as server:
        server.respond, server.requests, server.seen = respond, [], []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def answering(label_of):
    """Respond as Jev does, with `label_of(state, name)`: a choice's label, a level's index or a boolean."""

    def answer(question, label):
        if question["type"] == "noul":
            return {"type": "noul", "noul": float(label)}
        if question["type"] == "score":
            levels = range(len(question["criteria"]))
            return {"type": "score", "score": label, "probabilities": {str(i): float(i == label) for i in levels}}
        return {
            "type": "choice",
            "choice": label,
            "probabilities": {k: float(k == label) for k in question["criteria"]},
        }

    def respond(request):
        answers = {name: answer(q, label_of(request["state"], name)) for name, q in request["questions"].items()}
        return {"model": "stand-in", "answers": answers, "usage": {}}

    return respond


def completion(text, tokens=None):
    """A chat API's reply."""
    message = {"role": "assistant", "content": text}
    return {"choices": [{"index": 0, "message": message, "logprobs": tokens and {"content": tokens}}]}
