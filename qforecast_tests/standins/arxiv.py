"""OAI-PMH, the Atom API and the Hugging Face snapshot."""

import io
from datetime import date
from urllib.parse import parse_qsl, quote, unquote, urlencode
from xml.sax.saxutils import escape

import polars as pl

from qforecast_tests.standins.hub import Hub

SNAPSHOT = "librarian-bots/arxiv-metadata-snapshot"
THROTTLED = 406, ""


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


class Arxiv(Hub):
    def __init__(self, records, today, page_size=2500, sets=("physics:astro-ph",)):
        super().__init__()
        self.records, self.today, self.page_size, self.sets = records, today, page_size, sets
        self.old_texts = {}

    @property
    def services(self):
        urls = {"oai_url": f"{self.url}/oai", "atom_url": f"{self.url}/api/query", "hub_url": self.url}
        return urls | {"use_snapshot": SNAPSHOT in self.heads}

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
        snapshot = {"README.md": b"A simulated snapshot."}
        for number in range(files):
            rows.gather_every(files, number).write_parquet(content := io.BytesIO())
            snapshot[f"data/train-{number:05d}.parquet"] = content.getvalue()
        self.upload(SNAPSHOT, snapshot)

    def respond(self, request):
        if request.path == "/oai":
            return self.list_records(request.query)
        if request.path == "/api/query":
            return self.feed(request.query["id_list"].split(",")[: int(request.query.get("max_results", 10))])
        return super().respond(request)

    def feed(self, names, found=None):
        """Of the versions that it has: each paper's latest, and `old_texts`. `found` is how many it claims."""
        asked = self.records.filter(pl.col("id").is_in([name.rpartition("v")[0] for name in names]))
        titles = dict(asked["id", "title"].rows())
        texts = {f"{row['id']}v{len(row['dates'])}": row["abstract"] for row in asked.to_dicts()} | self.old_texts
        entries = [
            f"<entry><id>http://arxiv.org/abs/{name}</id><title>{escape(titles[name.rpartition('v')[0]])}</title>"
            f"<summary>{escape(texts[name])}</summary></entry>"
            for name in names
            if name in texts
        ]
        total = f'<totalResults xmlns="http://a9.com/-/spec/opensearch/1.1/">{found or len(entries)}</totalResults>'
        return f'<feed xmlns="http://www.w3.org/2005/Atom">{total}{"".join(entries)}</feed>'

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
