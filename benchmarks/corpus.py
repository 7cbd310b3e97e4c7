"""A seeded corpus of delivered articles. Article `n` is the same in a site of any size."""

import random
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from pathlib import Path

from pagehook.content.model.article import Location
from pagehook.content.model.bookkeeping import FORMAT, Bookkeeping
from pagehook.content.model.record import Record, article_file
from pagehook.project.documents import Document
from pagehook.project.settings import Settings

SECRET = "whsec_" + "b3" * 24
TYPES = ("answers", "guides", "comparisons")
FIRST_DAY = date(2025, 1, 1)
DAYS = 730
_SETTINGS = Settings(base_url="https://example.com")
_SYLLABLES = {
    "de": "ge ver un ein sch ung keit lich über für grö ße ten be an zu wä hl",
    "fr": "le ré tion ment con pré é eur ça dé pour ité on que au è re",
}
_PLAIN_SYLLABLES = "con ter ing pro re ed al in at or est com ly per ment st ar ou"


@cache
def _vocabulary(lang: str) -> list[str]:
    rng, syllables = random.Random(lang), _SYLLABLES.get(lang, _PLAIN_SYLLABLES).split()
    return ["".join(rng.choices(syllables, k=rng.choice((1, 2, 2, 3)))) for _ in range(4000)]


def path_of(number: int) -> str:
    words = "-".join(random.Random(number).choices(_vocabulary("en"), k=4))
    return f"/{TYPES[number % len(TYPES)]}/{words}-{number}"


@dataclass(frozen=True)
class Corpus:
    languages: tuple[str, ...] = ("en", "de", "fr")
    categories: int = 20
    days: int = DAYS
    seed: int = 1

    def article(self, number: int) -> Document:
        rng = random.Random(f"{self.seed}-{number}")
        path = path_of(number)
        kind = path.split("/")[1]
        day = (FIRST_DAY + timedelta(rng.randrange(self.days))).isoformat()
        # About one internal link in every second section, to one of the thousand articles before.
        links = [
            path_of(rng.randrange(max(0, number - 1000), number + 1)) if rng.random() < 0.5 else ""
            for _ in range(rng.randint(4, 8))
        ]
        original, *others = self.languages
        return {
            "id": f"{rng.getrandbits(96):024x}{number:08x}",
            "slug": path.rpartition("/")[2],
            "path": path,
            "type": {"key": kind, "name": kind.title(), "path": f"/{kind}"},
            "lang": original,
            "langs": list(self.languages),
            "rev": 1,
            "url": f"https://example.com{path}",
            "datePublished": day,
            "dateModified": day,
            "writer": "platform",
            "category": f"Topic {rng.randrange(self.categories)}",
            "copy": _copy(rng, original, links),
            "translations": {lang: _copy(rng, lang, links) for lang in others},
        }

    def newest(self, number: int) -> Document:
        """An article as it arrives today: later than all the others."""
        day = (FIRST_DAY + timedelta(self.days - 1)).isoformat()
        return self.article(number) | {"datePublished": day, "dateModified": day}


def _copy(rng: random.Random, lang: str, links: list[str]) -> Document:
    vocabulary = _vocabulary(lang)

    def words(count: int) -> str:
        return " ".join(rng.choices(vocabulary, k=count))

    def body(link: str) -> str:
        linked = f'<a href="{link}">{words(3)}</a>' if link else words(3)
        items = "".join(f"<li>{words(10)}</li>" for _ in range(3))
        return (
            f"<p>{words(30).capitalize()} <strong>{words(3)}</strong> &amp; {words(28)}.</p>"
            f"<p>{words(25).capitalize()} {linked} &mdash; <em>{words(2)}</em> {words(28)}.</p>"
            f"<ul>{items}</ul><p>{words(25).capitalize()} <code>a &lt; b</code> {words(20)}.</p>"
        )

    title = words(7).capitalize()
    return {
        "title": title,
        "metaDescription": f"{words(22).capitalize()}.",
        "h1": title,
        "directAnswer": f"{words(35).capitalize()}.",
        "keyTakeaways": [f"{words(12).capitalize()}." for _ in range(3)],
        "sections": [{"heading": words(5).capitalize(), "bodyHtml": body(link)} for link in links],
        "faq": [{"q": f"{words(8)}?", "a": f"{words(28)}."} for _ in range(3)],
        "sources": [
            {"title": words(5), "url": f"https://example.org/{rng.getrandbits(32):x}"}
            for _ in range(2)
        ],
    }


def start_site(root: Path, settings: str = "") -> None:
    (root / "content/articles").mkdir(parents=True, exist_ok=True)
    (root / "pagehook.toml").write_text(f'base_url = "https://example.com"\n{settings}\n')
    (root / ".env").write_text(f"AUTOPSEO_SECRET={SECRET}\n")


def store(root: Path, article: Document, arrived: str = "") -> None:
    """Write the file that a delivery of this article leaves."""
    record = Record(article)
    locations: list[Location] = record.locations()
    arrived = arrived or f"{article['datePublished']}T08:30:00.000000Z"
    books = Bookkeeping(
        FORMAT,
        occurred_at=arrived,
        first_occurred_at=arrived,
        rev=1,
        deliveries=[record.id],
        version=record.version,
        path=article["path"],
        addresses=locations,
        urls=[_SETTINGS.url(at.address(_SETTINGS)) for at in locations],
        hosted_urls=[article["url"]],
    )
    (root / "content" / article_file(record.id)).write_bytes(Record(article, books).encode())


def write_site(root: Path, corpus: Corpus, articles: int, settings: str = "") -> Path:
    start_site(root, settings)
    for number in range(articles):
        store(root, corpus.article(number))
    return root
