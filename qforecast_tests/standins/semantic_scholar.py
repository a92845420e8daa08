import hashlib
import json

from qforecast_tests.standins.server import StandIn

PREFIXES = {"ArXiv": "ARXIV:", "DOI": "DOI:", "PubMed": "PMID:", "ACL": "ACL:"}


class SemanticScholar(StandIn):
    """`allowance` requests succeed, and every later one gets a 429.

    `external_ids` has the ids of the papers in `pairs`. Any other is known by its name as an arXiv id, unless that is
    of another kind.
    """

    def __init__(self, pairs, key=None, external_ids=None):
        super().__init__()
        self.citers = dict(pairs.group_by("cited").agg("citing").rows())
        self.key, self.allowance, self.external_ids = key, float("inf"), external_ids or {}
        self.unknown, self.withheld, self.emptied = set(), set(), set()
        self.named = {
            f"{PREFIXES[kind]}{name}".lower(): paper
            for paper, ids in self.external_ids.items()
            for kind, name in ids.items()
        }

    def find(self, name):
        paper, bare = self.named.get(name.lower()), name.removeprefix("ARXIV:")
        if paper is None and bare != name and bare not in self.external_ids and not bare.startswith(("10.", "pmid:")):
            paper = bare
        return None if paper in self.unknown else paper

    def record(self, paper):
        if paper is None:
            return {"paperId": None, "externalIds": None}
        ids = self.external_ids.get(paper, {"ArXiv": paper})
        return {"paperId": hashlib.sha1(paper.encode()).hexdigest(), "externalIds": ids}

    def count(self, paper):
        return {"paperId": self.record(paper)["paperId"], "citationCount": len(self.citers.get(paper, []))}

    def respond(self, request):
        if self.key and request.headers["x-api-key"] != self.key:
            return 403, {"message": "Forbidden"}
        self.allowance -= 1
        if self.allowance < 0:
            return 429, {"message": "Too Many Requests", "code": "429"}
        if request.path == "/paper/batch":
            papers = list(map(self.find, json.loads(request.body)["ids"]))
            if len(papers) > 500:
                return 400, {"error": "Too many ids"}
            if not any(papers):
                return 400, {"error": "No valid paper ids given"}
            return [paper and self.count(paper) for paper in papers]
        paper = self.find(request.path.removeprefix("/paper/").removesuffix("/citations"))
        offset, limit = int(request.query["offset"]), int(request.query["limit"])
        if limit > 1000 or offset + limit >= 10_000:
            return 400, {"error": "offset + limit must be < 10000"}
        if paper is None:
            return 404, {"error": "Paper not found"}
        if paper in self.withheld:
            return {"offset": 0, "data": None}
        citing = [] if paper in self.emptied else self.citers.get(paper, [])
        data = [{"citingPaper": self.record(name)} for name in citing[offset : offset + limit]]
        return {"offset": offset, "data": data} | ({"next": offset + limit} if offset + limit < len(citing) else {})
