"""Serving the report beside the UI, whose pages a browser will not let link to a file."""

import os
import socket
import subprocess
import sys
import threading
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

REPORT_URL = "QFORECAST_REPORT_URL"
PAGE = "/report.html"


class OnlyTheReport(SimpleHTTPRequestHandler):
    def send_head(self):  # type: ignore[no-untyped-def]
        if self.path == PAGE and Path(self.translate_path(PAGE)).is_file():
            return super().send_head()
        self.send_error(HTTPStatus.NOT_FOUND, explain="There is no report here yet. Materialise the asset `report`")
        return None

    def log_message(self, format: str, *args: object) -> None:
        pass


def start_report_server(root: Path, port: int) -> str:
    """In a process that ends when this one does, even after `exec`. Returns the report's address."""
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError, OverflowError:
        port = 0
    alive, lifeline = os.pipe()
    os.set_inheritable(lifeline, True)
    command = [sys.executable, "-P", __file__, str(root), str(port)]
    server = subprocess.Popen(command, stdin=alive, stdout=subprocess.PIPE, text=True, start_new_session=True)
    assert server.stdout
    return f"http://127.0.0.1:{int(server.stdout.readline())}{PAGE}"


if __name__ == "__main__":
    folder, wanted = sys.argv[1:]
    with ThreadingHTTPServer(("127.0.0.1", int(wanted)), partial(OnlyTheReport, directory=folder)) as http:
        print(http.server_port, flush=True)
        threading.Thread(target=http.serve_forever, daemon=True).start()
        sys.stdin.read()
