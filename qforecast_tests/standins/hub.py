"""Hugging Face's data sets, as huggingface_hub asks for them."""

import hashlib
import re
from datetime import date

import polars as pl

from qforecast_tests.standins.server import StandIn

RATE_LIMITED = 429, "", {"RateLimit": '"api";r=0;t=0', "RateLimit-Policy": '"fixed window";"api";q=500;w=300'}
NO_SUCH_DATASET = 401, {"error": "Invalid username or password."}, {"X-Error-Code": "RepoNotFound"}
# The published questions at each cutoff, and how many were addressed.
PUBLISHED = {2012: (186, 84), 2014: (192, 110), 2016: (195, 105), 2018: (197, 106), 2020: (210, 111)}


def sha1(content):
    return hashlib.sha1(content).hexdigest()


def simulated_published(titles):
    """Made-up questions in the published set's numbers."""
    rows = [
        {
            "question_id": f"q-{year}-{number:03d}",
            "question": f"What explains {titles[(year + number) % len(titles)].lower()}?",
            "source": ("future_work", "evidence_tension")[number % 2],
            "cutoff_date": date(year, 12, 31),
            "addressed": number < addressed,
        }
        for year, (questions, addressed) in PUBLISHED.items()
        for number in range(questions)
    ]
    return pl.DataFrame(rows)


class Hub(StandIn):
    """Parquet files are served from a second host, as large files are. `renamed` maps old names to new ones."""

    def __init__(self, datasets=None):
        super().__init__()
        self.heads, self.commits, self.blobs, self.renamed = {}, {}, {}, {}
        for name, files in (datasets or {}).items():
            self.upload(name, files)

    def upload(self, name, files):
        commit = sha1(repr([name, {path: sha1(content) for path, content in files.items()}]).encode())
        self.heads[name], self.commits[commit] = commit, files
        self.blobs |= {sha1(content): content for content in files.values()}

    def respond(self, request):
        if request.path.startswith("/cdn/"):
            return self.content(request, self.blobs[request.path.removeprefix("/cdn/")], {})
        found = re.fullmatch(r"(?:/api)?/datasets/([^/]+/[^/]+)/(revision|resolve)/([^/]+)/?(.*)", request.path)
        if not found:
            return 404, {"error": "Not found"}
        name, verb, revision, path = found.groups()
        if name in self.renamed:
            return 307, "", {"Location": request.path.replace(name, self.renamed[name])}
        if name not in self.heads:
            return NO_SUCH_DATASET
        commit = self.heads[name] if revision == "main" else revision
        if (files := self.commits.get(commit)) is None:
            return 404, "", {"X-Error-Code": "RevisionNotFound"}
        if verb == "revision":
            siblings = [
                {"rfilename": path} | ({"blobId": sha1(blob), "size": len(blob)} if "blobs" in request.query else {})
                for path, blob in files.items()
            ]
            return {"id": name, "sha": commit, "siblings": siblings}
        headers = {"X-Repo-Commit": commit}
        if (content := files.get(path)) is None:
            return 404, "", headers | {"X-Error-Code": "EntryNotFound"}
        if not path.endswith(".parquet"):
            return self.content(request, content, headers | {"ETag": f'"{sha1(content)}"'})
        linked = {"X-Linked-Etag": f'"{hashlib.sha256(content).hexdigest()}"', "X-Linked-Size": len(content)}
        elsewhere = self.url.replace("127.0.0.1", "localhost")
        return 302, "", headers | linked | {"Location": f"{elsewhere}/cdn/{sha1(content)}?Signature=signed"}

    def content(self, request, content, headers):
        if start := re.fullmatch(r"bytes=(\d+)-", request.headers.get("Range", "")):
            span = f"bytes {start[1]}-{len(content) - 1}/{len(content)}"
            return 206, content[int(start[1]) :], headers | {"Content-Range": span}
        return 200, content, headers
