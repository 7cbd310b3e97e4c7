"""Authors, as themes name and describe them."""

from typing import Any

from pagehook.admin.importing.old_site import OldSite
from pagehook.admin.importing.values import Table, first_text, list_of, lowered, text_of
from pagehook.project.addresses import is_web_url

_PROFILES = {
    "github": ("GitHub", "https://github.com/"),
    "twitter": ("X", "https://x.com/"),
    "linkedin": ("LinkedIn", "https://www.linkedin.com/in/"),
}


def names_in(value: Any) -> list[str]:
    names = (text_of(item) or first_text(lowered(item), "name") for item in list_of(value))
    return list(dict.fromkeys(filter(None, names)))


def add_authors(site: OldSite, people: Table) -> None:
    """Only those who sign a public page, since a data file itself was never published."""
    by_key = {key.lower(): lowered(person) for key, person in people.items()}
    for key in dict.fromkeys(key for page in site.pages if page.is_public for key in page.authors):
        if described := _described(by_key.get(key.lower(), {}), site):
            site.authors[key] = described


def _described(person: Table, site: OldSite) -> Table:
    links = [
        {"label": first_text(link, "label", "name", "title"), "url": first_text(link, "url")}
        for link in map(lowered, list_of(person.get("links")))
    ]
    home = first_text(person, "url", "uri", "web", "website", "home", "link")
    links.append({"label": home.partition("//")[2].strip("/"), "url": home})
    for key, (label, start) in _PROFILES.items():
        if name := first_text(person, key):
            links.append({"label": label, "url": name if "/" in name else start + name.lstrip("@")})
    picture = first_text(person, "picture", "avatar", "image", "photo").lstrip("/")
    described = {
        "name": first_text(person, "display_name", "displayname", "name"),
        "bio": first_text(person, "bio", "description", "about"),
        "picture": picture if f"/{picture}" in site.files else "",
        "links": [link for link in links if link["label"] and is_web_url(link["url"])],
    }
    return {key: value for key, value in described.items() if value}
