"""Search services on loopback. The content is synthetic, and the shapes are each service's own.

| Service | Shape from |
|---|---|
| Wikipedia's search, arXiv, Crossref, Europe PMC | recorded replies |
| Wikipedia's articles, Stack Exchange | their API documentation |
| SearXNG, Kiwix | their source |
| Brave | its API reference and its guide to rate limits |
| Tavily | the source of its Python client |
| DuckDuckGo | what SearXNG's and ddgs's readers of its page look for; it documents nothing |
"""

from urllib.parse import quote

from moot.grounding.web.fetch import Fetcher
from moot.grounding.web.search import WebSearch
from tests.support.web import LOOPBACK, Page, article, loopback_resolver, web_settings

KEY_VARIABLE, KEY = "SEARCH_KEY", "invented-Key-7"
ENGINES = ("searxng", "brave", "tavily", "duckduckgo")
PATHS = {"stackexchange": "/search/advanced", "searxng": "/search", "kiwix": "/search"}
PATHS |= {"duckduckgo": "/"}
ROBOT_CHECK = """<html><body><form id="challenge-form" action="//duckduckgo.com/anomaly.js">
    <div class="anomaly-modal__title">Bots use it too.</div></form></body></html>"""


def settings_for(server, *names):
    """Each service at a path of its own name."""
    own = {name: {"enabled": True, "address": server.url(f"/{name}")} for name in names}
    for name in own.keys() & {"brave", "tavily"}:
        own[name]["api_key_variable"] = KEY_VARIABLE
    return own


def search_of(server, *names, **settings):
    chosen = web_settings(**settings_for(server, *names) | settings)
    return WebSearch(chosen, Fetcher(chosen, loopback_resolver))


def path_of(name):
    return f"/{name}{PATHS.get(name, '')}"


def requests_to(server, name):
    """Those for a page of results."""
    return [
        r for r in server.requests if r.path == path_of(name) and r.query.get("action") != "parse"
    ]


class Catalogue:
    """Has a service answer with numbered results, of which the first `duds` have no text."""

    def __init__(self, server, name, total, duds=0, urls=None):
        self.server, self.total, self.duds = server, total, duds
        self.urls = urls or [server.url(f"/page/{n}", LOOPBACK) for n in range(total)]
        server.serve(path_of(name), getattr(self, name))
        for number in range(duds, total):
            server.serve(f"/page/{number}", article(f"Result {number}", self.text(number)))

    def text(self, number):
        return f"Otters float, says result {number}." if number >= self.duds else ""

    def numbers(self, start, size):
        """Those of one page, and whether there are more."""
        end = int(start) + int(size)
        return range(int(start), min(end, self.total)), end < self.total

    def wikipedia(self, request):
        asked = request.query
        if title := asked.get("page"):
            return wikipedia_article(title, self.text(int(title.split()[1])))
        numbers, more = self.numbers(asked.get("sroffset", 0), asked["srlimit"])
        hits = [
            {"ns": 0, "title": f"Result {n}", "timestamp": f"{2020 + n}-03-25T15:46:00Z"}
            for n in numbers
        ]
        following = {"continue": {"sroffset": numbers.stop, "continue": "-||"}} if more else {}
        return Page({"batchcomplete": "", **following, "query": {"search": hits}})

    def arxiv(self, request):
        numbers, _ = self.numbers(request.query["start"], request.query["max_results"])
        entries = "".join(
            f"<entry><id>http://arxiv.org/abs/2401.{n:05}v1</id><title>Result {n}</title>"
            f"<summary>{self.text(n)}</summary><published>2024-01-02T10:00:00Z</published></entry>"
            for n in numbers
        )
        return Page(
            '<feed xmlns="http://www.w3.org/2005/Atom" xmlns:opensearch='
            '"http://a9.com/-/spec/opensearch/1.1/">'
            f"<opensearch:totalResults>{self.total}</opensearch:totalResults>{entries}</feed>"
        )

    def crossref(self, request):
        numbers, _ = self.numbers(request.query["offset"], request.query["rows"])
        items = [
            {"DOI": f"10.1/{n}", "title": [f"Result {n}"], "abstract": self.text(n)}
            | {"issued": {"date-parts": [[2024, 1, 2]]}}
            for n in numbers
        ]
        limit = {"x-rate-limit-limit": "5", "x-rate-limit-interval": "1s"}
        message = {"total-results": self.total, "items": items}
        return Page({"status": "ok", "message": message}, headers=limit)

    def europepmc(self, request):
        start = request.query["cursorMark"].strip("*AoI") or 0
        numbers, more = self.numbers(start, request.query["pageSize"])
        records = [
            {"source": "MED", "id": str(n), "title": f"Result {n}", "abstractText": self.text(n)}
            | {"firstPublicationDate": "2024-01-02"}
            for n in numbers
        ]
        following = {"nextCursorMark": f"AoI{numbers.stop}"} if more else {}
        return Page({"hitCount": self.total, **following, "resultList": {"result": records}})

    def stackexchange(self, request):
        size = int(request.query["pagesize"])
        numbers, more = self.numbers((int(request.query["page"]) - 1) * size, size)
        answers = [
            {"question_id": n, "score": 1 if self.text(n) else -1, "body": self.text(n)}
            for n in numbers
        ]
        ids = ";".join(map(str, numbers))
        self.server.serve(f"/stackexchange/questions/{ids}/answers", Page({"items": answers}))
        items = [{"question_id": n, "title": f"Result {n}", "link": self.urls[n]} for n in numbers]
        return Page({"items": items, "has_more": more, "quota_remaining": 299})

    def kiwix(self, request):
        numbers, _ = self.numbers(request.query["start"], request.query["pageLength"])
        items = "".join(f"<item><link>/page/{n}</link></item>" for n in numbers)
        return Page(f'<rss version="2.0"><channel>{items}</channel></rss>')

    def searxng(self, request):
        numbers, _ = self.numbers((int(request.query["pageno"]) - 1) * 10, 10)
        results = [{"url": self.urls[n], "title": "A title", "content": "A cut"} for n in numbers]
        return Page({"query": request.query["q"], "results": results, "unresponsive_engines": []})

    def brave(self, request):
        if (key := request.headers["X-Subscription-Token"]) != KEY:
            error = {"code": "SUBSCRIPTION_TOKEN_INVALID", "detail": f"{key} is invalid."}
            return Page({"type": "ErrorResponse", "error": error | {"status": 422}}, 422)
        size = int(request.query["count"])
        numbers, more = self.numbers(int(request.query["offset"]) * size, size)
        results = [
            {"url": self.urls[n], "title": "A title", "description": "A cut"} for n in numbers
        ]
        web = {"web": {"type": "search", "results": results}} if results else {}
        query = {"original": request.query["q"], "more_results_available": more}
        return Page({"type": "search", "query": query, **web})

    def tavily(self, request):
        login = request.headers["Authorization"]
        if login != f"Bearer {KEY}" and request.headers["X-Tavily-Access-Mode"] != "keyless":
            return Page({"detail": {"error": f"Unauthorized: {login} is invalid."}}, 401)
        numbers, _ = self.numbers(0, request.query["max_results"])
        is_whole = request.query.get("include_raw_content")
        results = [
            {"url": self.urls[n], "title": "A title", "content": "A cut"}
            | {"raw_content": f"Otters sink, says copy {n}." if is_whole else None}
            for n in numbers
        ]
        return Page({"query": request.query["query"], "results": results, "response_time": 0.9})

    def duckduckgo(self, request):
        start = int(request.query.get("s", 0))
        if start and request.query.get("vqd") != "4-123":
            return Page(ROBOT_CHECK, 202)
        numbers, more = self.numbers(start, 10)
        redirected = [f"//duckduckgo.com/l/?uddg={quote(url, '')}&amp;rut=1" for url in self.urls]
        results = "".join(
            _result("web-result", redirected[n] if n % 2 else self.urls[n]) for n in numbers
        )
        advert = _result("result--ad", "https://duckduckgo.com/y.js?ad_domain=shop.test")
        nothing = '<div class="result result--no-result"><span class="no-results">None</span></div>'
        following = f"""<div class="nav-link"><form action="/html/" method="post">
            <input type="submit" class="btn" value="Next"><input type="hidden" name="q" value="x">
            <input type="hidden" name="s" value="{numbers.stop}">
            <input type="hidden" name="vqd" value="4-123"></form></div>"""
        return Page(
            '<html><body><form action="/html/" method="post"><input name="q"></form>'
            f'<div id="links">{advert}{results or nothing}{following * more}</div></body></html>'
        )


def wikipedia_article(title, markup):
    if not markup:
        return Page({"error": {"code": "missingtitle", "info": "The page doesn't exist."}})
    text = f'<div class="mw-content-ltr mw-parser-output" lang="en">{markup}</div>'
    return Page({"parse": {"title": title, "pageid": 7, "text": text}})


def _result(kind, link):
    return f"""<div class="result results_links {kind} "><div class="links_main result__body">
        <h2 class="result__title"><a rel="nofollow" class="result__a" href="{link}">A title</a></h2>
        <a class="result__snippet" href="{link}">A cut</a></div></div>"""
