"""The article that `send` delivers, and the samples that `doctor` tests with."""

from datetime import date

from pagehook.project.documents import Document

SAMPLE_ID = "pagehook-sample"


def sample_article(slug: str = "hello-pagehook", article_id: str = SAMPLE_ID) -> Document:
    return {
        "id": article_id,
        "slug": slug,
        "path": f"/answers/{slug}",
        "type": {"key": "answers", "name": "Answers", "path": "/answers"},
        "lang": "en",
        "langs": ["en", "de"],
        "rev": 1,
        "datePublished": date.today().isoformat(),
        "copy": {
            "title": "Hello from Pagehook",
            "h1": "Hello from Pagehook",
            "metaDescription": "A sample article, delivered by pagehook send.",
            "directAnswer": "This page arrived as a signed webhook, just as your articles will.",
            "sections": [
                {
                    "heading": "What to try next",
                    "bodyHtml": "<ul><li>Edit it: <code>pagehook edit pagehook-sample</code></li>"
                    "<li>Take it down: <code>pagehook send unpublish</code></li></ul>",
                }
            ],
        },
        "translations": {
            "de": {
                "title": "Hallo von Pagehook",
                "h1": "Hallo von Pagehook",
                "sections": [
                    {
                        "heading": "Eine Übersetzung",
                        "bodyHtml": "<p>Eine Lieferung enthält den Artikel in allen Sprachen.</p>",
                    }
                ],
            }
        },
    }


def command_samples() -> dict[str, Document]:
    slug = "autopseo-connection-test"
    article = sample_article(slug, slug)
    path = {"path": article["path"], "type": article["type"], "value": {"value": slug}}
    return {
        "article.published": {"article": article},
        "article.updated": {"article": article},
        "article.unpublished": {"article": {"id": slug, "path": article["path"]}},
        "path.add": {"path": path},
        "path.remove": {"path": path},
        "path.check": {"paths": [{"path": article["path"]}]},
        "site.export": {"export": {"what": "articles", "paths": [article["path"]], "limit": 1}},
        "articles.adopted": {"articles": [{"externalId": slug, "articleId": slug}]},
        "site.handover": {"handover": {"types": ["answers"], "writer": "autopseo"}},
    }
