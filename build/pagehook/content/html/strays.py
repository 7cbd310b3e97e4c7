"""A tag that is only mentioned, as in "set the <title> first", would swallow the rest."""

import re
from types import SimpleNamespace

from pagehook.content.html.allowed import SCHEMES

_SWALLOWING = re.compile(
    r"<(?=[a-zA-Z]{3})(?i:(script|style|title|textarea|iframe|xmp|plaintext|noembed|noframes"
    r"|noscript|template|select))>"
)
# bleach parses these as markup, so `a<b` inside one would swallow the text that follows it.
_RAW_TEXT = r"(?is)<!--.*?(?:-->|\Z)|<({})(?=[\s>/]).*?(?:</\1\s*>|\Z)"


def with_strays_as_text(html: str) -> str:
    """nh3 can only remove a tag. bleach can show it, but is slow, so it gets nothing else."""
    names = {name.lower() for name in _SWALLOWING.findall(html)}
    strays = {name for name in names if not re.search(f"</(?i:{name})", html)}
    if not strays:
        return html
    import bleach

    closed = "|".join(sorted({"script", "style"} - strays)) or "(?!)"
    raw_text = re.compile(_RAW_TEXT.format(closed))
    set_aside = "".join(found[0] for found in raw_text.finditer(html))
    shown = bleach.clean(
        raw_text.sub("", html),
        tags=set(re.findall(r"</?([a-z][^\s/>]*)", html.lower())) - strays | {"tbody", "tr"},
        attributes=lambda tag, name, value: True,
        css_sanitizer=SimpleNamespace(sanitize_css=str),  # type: ignore[arg-type]  # nh3's job
        protocols=SCHEMES | {"data"},
    )
    return shown + set_aside
