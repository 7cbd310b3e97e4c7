"""What the usual themes add to a page. They come as gems, so their files are not in the site."""

import posixpath
import re

from pagehook.admin.importing.code import outside_code
from pagehook.admin.importing.jekyll.config import JekyllConfig
from pagehook.admin.importing.old_site import OldPage, OldSite
from pagehook.admin.importing.values import first_text

_LINK = '<a href="{{ post.url | relative_url }}">{{ post.title }}</a>'


def _list(posts: str) -> str:
    return f"<ul>\n{{% for post in {posts} %}}<li>{_LINK}</li>\n{{% endfor %}}</ul>\n"


def _lists_by(kind: str) -> str:
    return (
        f"{{% assign terms = site.{kind} | sort %}}{{% for term in terms %}}"
        f"<h2>{{{{ term[0] | escape }}}}</h2>\n{_list('term[1]')}{{% endfor %}}"
    )


# The lists that layouts of these names put below a page's text.
LAYOUTS = {
    "home": _list("paginator.posts"),
    "posts": _list("site.posts"),
    "archives": _list("site.posts"),
    "tags": _lists_by("tags"),
    "categories": _lists_by("categories"),
    "tag": _list("site.tags[page.taxonomy]"),
    "category": _list("site.categories[page.taxonomy]"),
    "collection": _list("site[page.collection]"),
}
_IMAGE = '<img src="{{ item.image_path | relative_url }}" alt="{{ item.alt | escape }}">'
_CAPTION = (
    "{% if include.caption %}<figcaption>{{ include.caption | markdownify | strip }}</figcaption>"
    "{% endif %}"
)
INCLUDES = {  # of Minimal Mistakes
    "toc": "",
    "base_path": "{% assign base_path = site.baseurl %}",
    "archive-single.html": f"<p>{_LINK}</p>",
    "figure": f"{{% assign item = include %}}<figure>{_IMAGE}{_CAPTION}</figure>",
    "gallery": (
        "{% assign id = include.id | default: 'gallery' %}<figure>{% for item in page[id] %}"
        f'{{% if item.url %}}<a href="{{{{ item.url | relative_url }}}}">{_IMAGE}</a>'
        f"{{% else %}}{_IMAGE}{{% endif %}}{{% endfor %}}{_CAPTION}</figure>"
    ),
    "feature_row": (
        "{% assign id = include.id | default: 'feature_row' %}{% for item in page[id] %}<div>"
        f"{{% if item.image_path %}}{_IMAGE}{{% endif %}}"
        "{% if item.title %}<h2>{{ item.title }}</h2>{% endif %}"
        "{{ item.excerpt | markdownify | strip }}"
        '{% if item.url %}<p><a href="{{ item.url | relative_url }}">'
        "{{ item.btn_label | default: item.title }}</a></p>{% endif %}</div>{% endfor %}"
    ),
}
_COVERS = ("header.image", "header.overlay_image", "header-img", "cover-img")
_IMAGE_LINK = re.compile(r"""(!\[[^\[\]]*+\]\(\s*+|<img\s[^<>]*?src=["'])([^\s"'()<>:]++)(?!:)""")


def settle_images(page: OldPage, config: JekyllConfig, site: OldSite) -> None:
    """Chirpy puts a folder and a host before each image's path. Others show a header image."""
    folder = first_text(page.values, "media_subpath", "img_path")
    is_chirpy = "chirpy" in first_text(config.values, "theme", "remote_theme")
    host = first_text(config.values, "cdn", "img_cdn").rstrip("/") if is_chirpy else ""

    def address_of(path: str) -> str:
        return posixpath.normpath("/" + f"{folder}/{path}".lstrip("/"))

    def moved(found: re.Match[str]) -> str:
        if found[2].startswith("//"):
            return found[0]
        if "//" in folder:
            return f"{found[1]}{folder.rstrip('/')}/{found[2].lstrip('/')}"
        return found[1] + (host or site.prefix) + address_of(found[2])

    if folder or host:
        page.body = outside_code(_IMAGE_LINK, moved, page.body, is_html=page.markup == "html")
    image = first_text(page.values, "image.path", "image")
    if folder and (file := site.files.get(address_of(image))) and "/" not in image:
        page.resources[image] = file
    if not image and (header := first_text(page.values, *_COVERS)) and "//" not in header:
        page.cover = address_of(header)
