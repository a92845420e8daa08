import json

from qforecast_tests.standins.server import StandIn


class SemanticScholar(StandIn):
    """`allowance` requests succeed, and every later one gets a 429."""

    def __init__(self, pairs, key=None):
        super().__init__()
        self.citers = dict(pairs.group_by("cited").agg("citing").rows())
        self.key, self.allowance = key, float("inf")
        self.unknown, self.withheld, self.emptied = set(), set(), set()

    def respond(self, request):
        if self.key and request.headers["x-api-key"] != self.key:
            return 403, {"message": "Forbidden"}
        self.allowance -= 1
        if self.allowance < 0:
            return 429, {"message": "Too Many Requests", "code": "429"}
        if request.path == "/paper/batch":
            papers = [name.removeprefix("ARXIV:") for name in json.loads(request.body)["ids"]]
            if len(papers) > 500:
                return 400, {"error": "Too many ids"}
            if self.unknown.issuperset(papers):
                return 400, {"error": "No valid paper ids given"}
            return [None if p in self.unknown else {"citationCount": len(self.citers.get(p, []))} for p in papers]
        paper = request.path.removeprefix("/paper/ARXIV:").removesuffix("/citations")
        offset, limit = int(request.query["offset"]), int(request.query["limit"])
        if limit > 1000 or offset + limit >= 10_000:
            return 400, {"error": "offset + limit must be < 10000"}
        if paper in self.unknown:
            return 404, {"error": "Paper not found"}
        if paper in self.withheld:
            return {"offset": 0, "data": None}
        citing = [] if paper in self.emptied else self.citers.get(paper, [])
        data = [
            {"citingPaper": {"paperId": None, "externalIds": name and {"ArXiv": name}}}
            for name in citing[offset : offset + limit]
        ]
        return {"offset": offset, "data": data} | ({"next": offset + limit} if offset + limit < len(citing) else {})
