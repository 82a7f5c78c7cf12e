"""A JSON API over a known network, on loopback, that can be told to misbehave."""

import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote, unquote, urlsplit


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.seen.append((time.time(), self.path, dict(self.headers)))
        parts = urlsplit(self.path)
        path = [unquote(part) for part in parts.path.split("/")[1:]]
        query = dict(parse_qsl(parts.query))
        reply = self.server.fault(self, path, query) or self.server.answer(self.server, path, query)
        if reply == "drop":
            return
        status, body, headers = reply
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def paged_lists(server, path, query):
    """/out/NODE and /in/NODE, which answer to every style of paging at once."""
    direction, node = path
    graph, size = server.graph, server.page_size
    if node not in graph:
        return 404, {"message": "Not Found"}, {}
    names = sorted(graph.pred[node] if direction == "in" else graph.adj[node])
    first = int(
        query.get("offset") or query.get("cursor") or (int(query.get("page", 1)) - 1) * size
    )
    body = {"data": [{"id": name} for name in names[first : first + size]], "total": len(names)}
    if first + size >= len(names):
        return 200, body, {}
    # Like some real services, it repeats the request's own parameters in the link.
    echoed = "".join(f"&{k}={quote(v, safe='')}" for k, v in query.items() if k != "offset")
    link = f"{server.next_host}/{direction}/{quote(node, safe='')}?offset={first + size}{echoed}"
    return 200, body | {"next": str(first + size), "url": link}, {"Link": f'<{link}>; rel="next"'}


@contextmanager
def serving(graph, page_size=5, answer=paged_lists, address="127.0.0.1"):
    with ThreadingHTTPServer((address, 0), Handler) as server:
        server.graph, server.page_size, server.answer = graph, page_size, answer
        server.seen, server.next_host, server.fault = [], "", lambda *_: None
        server.url = f"http://{address}:{server.server_port}"
        server.handle_error = lambda *_: None  # A client that was killed breaks the pipe.
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def config_for(server, style="cursor", incoming=True, **changes):
    directed = server.graph.is_directed()
    paging = {"style": style, "size": server.page_size}
    config = {
        "base_url": server.url,
        "directed": directed,
        "outgoing": {"url": "/out/{node}", "neighbours": "data[].id"},
        "paging": paging | ({"next": "next"} if style == "cursor" else {}),
        "rate": {"requests": 10**6},
    }
    if directed and incoming:
        config["incoming"] = {"url": "/in/{node}", "neighbours": "data[].id"}
    return config | changes
