import json

from qforecast_tests.standins.server import StandIn

INVALID = 400, {"error": "Invalid query parameters error."}


def as_work(number, title, abstract, published, cites=(), **others):
    index = {}
    for place, word in enumerate(abstract.split()):
        index.setdefault(word, []).append(place)
    return {
        "id": f"https://openalex.org/W{number}",
        "doi": f"https://doi.org/10.5555/W.{number}",
        "title": title,
        "type": "article",
        "publication_date": str(published),
        "publication_year": int(str(published)[:4]),
        "authorships": [{"author": {"display_name": f"Author {number % 97}"}}],
        "abstract_inverted_index": index or None,
        "referenced_works": [f"https://openalex.org/W{cited}" for cited in cites],
        "cited_by_count": 0,
    } | others


class OpenAlex(StandIn):
    """The works of topic T1. Each page costs one of `credits`, or else of `prepaid`.

    A cursor holds the place of the last work in the order, and the last full page still has one. Citations decide what
    `sort` leaves open, so a work whose count changes moves under a cursor.
    """

    def __init__(self, works, key=None):
        super().__init__()
        self.works, self.key, self.credits, self.prepaid = works, key, 10_000, 0
        self.sortable = {"id", "publication_date"}

    def respond(self, request):
        if request.headers["Authorization"] != (self.key and f"Bearer {self.key}"):
            return 403, {"error": "Invalid API key"}
        if self.credits + self.prepaid <= 0:
            return 429, {"error": "Rate limit exceeded"}, self.budget() | {"Retry-After": 7000}
        filters = dict(pair.split(":", 1) for pair in request.query["filter"].split(","))
        size, cursor = int(request.query["per_page"]), request.query["cursor"]
        order = request.query["sort"].split(",") if "sort" in request.query else []
        # Asking for what has changed needs a paid plan.
        unknown = set(filters) - {"primary_topic.id", "has_abstract", "from_publication_date"}
        if size > 100 or unknown or set(order) - self.sortable:
            return INVALID

        def place(work):
            return [*(work[name] for name in order), -work["cited_by_count"], work["id"]]

        listed = [
            work
            for work in self.works
            if filters["primary_topic.id"] == "T1"
            and (work["abstract_inverted_index"] or "has_abstract" not in filters)
            and work["publication_date"] >= filters.get("from_publication_date", "")
        ]
        after = [] if cursor == "*" else json.loads(cursor)
        if after and len(after) != len(order) + 2:
            return INVALID
        page = sorted((work for work in listed if place(work) > after), key=place)[:size]
        if self.credits > 0:
            self.credits -= 1
        else:
            self.prepaid -= 1
        meta = {"count": len(listed), "next_cursor": json.dumps(place(page[-1])) if page else None}
        results = [{name: work.get(name) for name in request.query["select"].split(",")} for work in page]
        return 200, {"meta": meta, "results": results}, self.budget()

    def budget(self):
        prepaid = {"X-RateLimit-Onetime-Remaining": self.prepaid} if self.prepaid else {}
        return {"X-RateLimit-Remaining": self.credits, "X-RateLimit-Reset": 7000} | prepaid
