"""A model with no latency, on loopback. It prints its port, and gives everyone the same reply."""

import json
import socket
import socketserver
import threading

REPLY = '{"name": "Aiko", "age": 34}'
USAGE = {"prompt_tokens": 40, "completion_tokens": 12, "total_tokens": 52}


def response(kind: str, body: str) -> bytes:
    return f"HTTP/1.1 200 OK\r\ncontent-type: {kind}\r\ncontent-length: {len(body)}\r\n\r\n{body}".encode()


def completion(field: str) -> str:
    choice = {"index": 0, field: {"role": "assistant", "content": REPLY}, "finish_reason": "stop"}
    return json.dumps({"id": "c", "object": "chat.completion", "model": "m", "choices": [choice], "usage": USAGE})


WHOLE = response("application/json", completion("message"))
STREAMED = response("text/event-stream", f"data: {completion('delta')}\n\ndata: [DONE]\n\n")
# A call with the header `x-crowd` is answered only once 50 of them are waiting.
CROWD = threading.Barrier(50, timeout=30)


class Handler(socketserver.StreamRequestHandler):
    def handle(self) -> None:
        self.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        length = 0
        for line in self.rfile:
            if line.lower().startswith(b"content-length:"):
                length = int(line[15:])
            elif line.startswith(b"x-crowd:"):
                CROWD.wait()
            elif line == b"\r\n":
                self.wfile.write(STREAMED if b'"stream":true' in self.rfile.read(length) else WHOLE)


class Server(socketserver.ThreadingTCPServer):
    request_queue_size = 128


with Server(("127.0.0.1", 0), Handler) as server:
    print(server.server_address[1], flush=True)
    server.serve_forever()
