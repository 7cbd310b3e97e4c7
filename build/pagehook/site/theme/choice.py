"""Which template renders a page."""

from collections.abc import Container

from pagehook.site.theme.files import BUNDLED_PREFIX

_FOLDERS = (BUNDLED_PREFIX, "shortcodes/")  # which are no content types, and hold no layouts


def for_type(templates: Container[str], type_key: str, name: str) -> str:
    own = f"{type_key}/{name}"
    return own if own in templates and not own.startswith(_FOLDERS) else name


def for_layout(templates: Container[str], layout: object) -> str:
    """Only a template that the owner has added: the theme's are for other kinds of page.

    Other generators' pages nearly all name a layout, so one that is missing is no error.
    """
    if not (layout and isinstance(layout, str)):
        return ""
    name = f"{layout.removesuffix('.html')}.html"
    is_added = name in templates and BUNDLED_PREFIX + name not in templates
    return name if (is_added and not name.startswith(_FOLDERS)) or name == "article.html" else ""
