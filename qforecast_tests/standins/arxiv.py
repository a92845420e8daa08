"""OAI-PMH, the Atom API and the Hugging Face snapshot."""

import hashlib
import io
from datetime import date
from urllib.parse import parse_qsl, quote, unquote, urlencode
from xml.sax.saxutils import escape

import polars as pl

from qforecast_tests.standins.server import StandIn

SNAPSHOT = "librarian-bots/arxiv-metadata-snapshot"


def stamp(day):
    return f"{day:%a}, {day.day} {day:%b %Y} 12:00:00 GMT"


def as_records(papers):
    """`dates` has each version's day, and `edited` is the datestamp, which is never before arXiv's first."""
    return papers.with_columns(
        dates=pl.concat_list("published"),
        edited=pl.max_horizontal("published", date(2005, 9, 16)),
        source_type=pl.lit(""),
    )


def record_xml(row):
    versions = "".join(
        f'<version version="v{n}"><date>{stamp(day)}</date><source_type>{row["source_type"]}</source_type></version>'
        for n, day in enumerate(row["dates"], start=1)
    )
    fields = "".join(
        f"<{name}>{escape(row[name])}</{name}>" for name in ("id", "title", "authors", "categories", "abstract")
    )
    return (
        f"<record><header><identifier>oai:arXiv.org:{row['id']}</identifier><datestamp>{row['edited']}</datestamp></header>"
        f'<metadata><arXivRaw xmlns="http://arxiv.org/OAI/arXivRaw/">{fields}{versions}</arXivRaw></metadata></record>'
    )


class Arxiv(StandIn):
    def __init__(self, records, today, page_size=2500, sets=("physics:astro-ph",)):
        super().__init__()
        self.records, self.today, self.page_size, self.sets = records, today, page_size, sets
        self.snapshot, self.old_texts = {}, {}

    @property
    def services(self):
        urls = {"oai_url": f"{self.url}/oai", "atom_url": f"{self.url}/api/query", "hub_url": self.url}
        return urls | {"use_snapshot": bool(self.snapshot)}

    def take_snapshot(self, records, files=2):
        rows = records.with_columns(
            versions=pl.Series(
                [
                    [{"version": f"v{n}", "created": stamp(d)} for n, d in enumerate(days, 1)]
                    for days in records["dates"]
                ]
            ),
            update_date=pl.col("edited").cast(pl.Datetime("ms")),
        ).select("id", "authors", "title", "categories", "abstract", "versions", "update_date")
        for number in range(files):
            rows.gather_every(files, number).write_parquet(content := io.BytesIO())
            self.snapshot[f"data/train-{number:05d}.parquet"] = content.getvalue()

    def respond(self, request):
        if request.path == "/oai":
            return self.list_records(request.query)
        if request.path == "/api/query":
            titles = dict(self.records["id", "title"].rows())
            entries = "".join(
                f"<entry><id>http://arxiv.org/abs/{name}</id><title>{escape(titles[name.rpartition('v')[0]])}</title>"
                f"<summary>{escape(self.old_texts[name])}</summary></entry>"
                for name in request.query["id_list"].split(",")
                if name in self.old_texts
            )
            return f'<feed xmlns="http://www.w3.org/2005/Atom">{entries}</feed>'
        if request.path == f"/api/datasets/{SNAPSHOT}/tree/main/data":
            return [
                {"type": "file", "path": path, "oid": hashlib.sha1(c).hexdigest()} for path, c in self.snapshot.items()
            ]
        if request.path.startswith(f"/datasets/{SNAPSHOT}/resolve/main/"):
            return 302, "", {"Location": "/cdn/" + request.path.partition("/main/")[2]}
        return self.snapshot.get(request.path.removeprefix("/cdn/"), (404, "Not found"))

    def page(self, content):
        namespace = "http://www.openarchives.org/OAI/2.0/"
        return f'<OAI-PMH xmlns="{namespace}"><responseDate>{self.today}T06:00:00Z</responseDate>{content}</OAI-PMH>'

    def error(self, code):
        return self.page(f'<error code="{code}"/>')

    def list_records(self, query):
        if resumed := "resumptionToken" in query:
            if set(query) != {"verb", "resumptionToken"}:
                return self.error("badArgument")
            query = dict(parse_qsl(unquote(query["resumptionToken"])))
        since, skip = date.fromisoformat(query.get("from", "2005-09-16")), int(query.get("skip", 0))
        if query["set"] not in self.sets or query["metadataPrefix"] != "arXivRaw" or since < date(2005, 9, 16):
            return self.error("badArgument")
        matching = self.records.filter(pl.col("edited").is_between(since, self.today)).sort("edited", "id")
        if matching.is_empty():
            return self.error("noRecordsMatch")
        more = skip + self.page_size < len(matching)
        token = quote(urlencode(query | {"skip": skip + self.page_size})) if more else ""
        rows = "".join(map(record_xml, matching.slice(skip, self.page_size).to_dicts()))
        ending = f"<resumptionToken>{token}</resumptionToken>" if more or resumed else ""
        return self.page(f"<ListRecords>{rows}{ending}</ListRecords>")
