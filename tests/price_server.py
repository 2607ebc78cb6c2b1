"""A local stand-in for genai-prices' price server."""

import json
import socket
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Event, Thread
from types import SimpleNamespace


def provider(id, *models, **more):
    return {"id": id, "name": id.title(), "api_pattern": "", "models": list(models), **more}


def model(id, prices, **more):
    return {"id": id, "match": {"equals": id}, "prices": prices, **more}


# Together's gpt-oss-120b is cheaper than in the bundled list.
CHEAPER = [provider("together", model("openai/gpt-oss-120b", {"input_mtok": 0.11, "output_mtok": 0.44}))]


@contextmanager
def price_server():
    """Gives `.url` and `.requests`; set `.body` and `.status`, and clear `.may_answer` to hold it up."""
    state = SimpleNamespace(body=CHEAPER, status=200, requests=0, may_answer=Event())
    state.may_answer.set()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.requests += 1
            state.may_answer.wait(5)
            self.send_response(state.status)
            self.end_headers()
            self.wfile.write(state.body if isinstance(state.body, bytes) else json.dumps(state.body).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        state.url = f"http://127.0.0.1:{server.server_port}/prices"
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield state
        finally:
            state.may_answer.set()
            server.shutdown()


@contextmanager
def no_server():
    """The address of a port that is ours and answers nobody."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}/prices"
