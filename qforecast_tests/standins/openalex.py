from qforecast_tests.standins.server import StandIn


def as_work(number, title, abstract, published, cites=(), **others):
    index = {}
    for place, word in enumerate(abstract.split()):
        index.setdefault(word, []).append(place)
    return {
        "id": f"https://openalex.org/W{number}",
        "doi": f"https://doi.org/10.5555/W.{number}",
        "title": title,
        "publication_date": str(published),
        "publication_year": int(str(published)[:4]),
        "authorships": [{"author": {"display_name": f"Author {number % 97}"}}],
        "abstract_inverted_index": index or None,
        "referenced_works": [f"https://openalex.org/W{cited}" for cited in cites],
        "cited_by_count": 0,
    } | others


class OpenAlex(StandIn):
    """The works of topic T1. Each page costs one of `credits`, and the last full page still has a cursor."""

    def __init__(self, works, key=None):
        super().__init__()
        self.works, self.key, self.credits = works, key, 10_000

    def respond(self, request):
        if request.headers["Authorization"] != (self.key and f"Bearer {self.key}"):
            return 403, {"error": "Invalid API key"}
        if self.credits <= 0:
            return 429, {"error": "Rate limit exceeded"}, self.budget()
        filters = dict(pair.split(":", 1) for pair in request.query["filter"].split(","))
        size, cursor = int(request.query["per_page"]), request.query["cursor"]
        # Asking for what has changed needs a paid plan.
        if size > 100 or set(filters) - {"primary_topic.id", "has_abstract", "from_publication_date"}:
            return 400, {"error": "Invalid query parameters error."}
        listed = [
            work
            for work in self.works
            if filters["primary_topic.id"] == "T1"
            and (work["abstract_inverted_index"] or "has_abstract" not in filters)
            and work["publication_date"] >= filters.get("from_publication_date", "")
        ]
        start, names = 0 if cursor == "*" else int(cursor.removeprefix("after=")), request.query["select"].split(",")
        page = [{name: work.get(name) for name in names} for work in listed[start : start + size]]
        self.credits -= 1
        meta = {"count": len(listed), "next_cursor": f"after={start + len(page)}" if page else None}
        return 200, {"meta": meta, "results": page}, self.budget()

    def budget(self):
        return {"X-RateLimit-Remaining": self.credits, "X-RateLimit-Reset": 7000}
