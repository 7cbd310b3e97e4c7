"""WordPress's own shortcodes, as the HTML that they stand for. Any other stays as typed."""

import re
from html import escape, unescape

from pagehook.content.html.media import link_or_video
from pagehook.content.html.signs import SHORTCODE
from pagehook.content.html.tree import serialise

# A shortcode in code, in a comment or in an attribute is only mentioned.
_MENTION_OR_SHORTCODE = re.compile(
    r"(?is:<(?P<code>pre|code|kbd|samp|tt|script|style|textarea)(?=[\s>]).*?(?:</(?P=code)\s*>|\Z)"
    r"|<!--.*?(?:-->|\Z)|<[a-z][^<>]*+>)"
    rf"|(?<!\[){SHORTCODE}(?P<arguments>(?:\"[^\"\n]{{0,2000}}+\"|[^\[\]]){{0,2000}}+)\]"
)
_CURLY_QUOTES = re.compile(r"(?<==)[“”″]|[“”″](?=\s+[\w-]+=|\s*/?$)")
_ARGUMENT = re.compile(r"""(?:([\w-]++)\s*=\s*)?(?:"([^"]*+)"|'([^']*+)'|(\S++))""")
_IMAGE = re.compile(r"(?is)\s*+((?:<a\s[^<>]*+>\s*+)?<img\s[^<>]*+>(?:\s*+</a>)?)(.*)")
_TAG = re.compile(r"</?(?:a|p|br)\b[^<>]*+>")
_SOURCES = ("src", "url", "", "mp4", "m4v", "webm", "ogv", "mp3", "m4a", "ogg", "wav", "flac")


def expand_shortcodes(html: str, losses: set[str]) -> str:
    if "[" not in html or not re.search(SHORTCODE, html):
        return html
    parts: list[str] = []
    ends: dict[str, int] = {}  # the next closing tag of each name, looked for only once
    done = position = 0
    while found := _MENTION_OR_SHORTCODE.search(html, position):
        position = found.end()
        if not (name := found["name"]):
            continue
        closing = f"[/{name}]"
        if 0 <= ends.get(name, 0) < position:
            ends[name] = html.find(closing, position)
        end = ends[name]
        again = html.find(f"[{name}", position, max(end, 0)) >= 0
        inner = None if end < 0 or (again and "code" not in name) else html[position:end]
        before = html[max(found.start() - 3, 0) : found.start()]
        expanded = _expanded(name, _arguments(found["arguments"]), inner, before, losses)
        if expanded is not None:
            parts += [html[done : found.start()], expanded]
            done = position = position if inner is None else end + len(closing)
        elif inner is not None:
            position = end
    return "".join(parts) + html[done:]


def _arguments(text: str) -> dict[str, str]:
    """One without a name has the name ""."""
    text = _CURLY_QUOTES.sub('"', unescape(text))
    found = _ARGUMENT.findall(text.removeprefix("="))
    return {name.lower(): "".join(values) for name, *values in reversed(found)}


def _expanded(
    name: str, arguments: dict[str, str], inner: str | None, before: str, losses: set[str]
) -> str | None:
    opens_line = not before or before.endswith("\n")
    has_options = any(arguments)
    if name in ("caption", "wp_caption"):
        return _figure(arguments, inner or "")
    if name in ("code", "sourcecode"):
        if inner is None or not (opens_line or has_options or inner.startswith(("\n", "<br"))):
            return None
        return _code(arguments, inner, rendered=before == "<p>")
    if name in ("gallery", "playlist"):
        if not has_options and (arguments or not opens_line):
            return None
        losses.add(f"[{name}]")  # it names files only by their numbers in WordPress's database
        return ""
    urls = [_TAG.sub("", arguments.get(key, "")) for key in _SOURCES]
    urls.append(unescape(_TAG.sub("", inner or "")).strip())
    urls = [escape(url) for url in urls if re.fullmatch(r"(?:https?:/)?/\S+", url)]
    if not urls:
        return None
    if name in ("audio", "video") and re.search(r"\.\w{3,4}(?:$|[?#])", urls[0].rpartition("/")[2]):
        poster = f' poster="{escape(arguments["poster"])}"' if "poster" in arguments else ""
        sources = "".join(f'<source src="{url}">' for url in urls)
        return f"<{name}{poster}>{sources}</{name}>"
    return serialise(link_or_video(unescape(urls[0])))


def _figure(arguments: dict[str, str], inner: str) -> str | None:
    if "<img" not in inner:
        return None
    image, caption = found.groups() if (found := _IMAGE.match(inner)) else (inner, "")
    caption = caption.strip() or arguments.get("caption", "")
    attributes = "".join(
        f' {attribute}="{escape(arguments[key])}"'
        for key, attribute in (("id", "id"), ("align", "class"))
        if arguments.get(key)
    )
    return (
        f"<figure{attributes}>{image}{caption and f'<figcaption>{caption}</figcaption>'}</figure>"
    )


def _code(arguments: dict[str, str], code: str, *, rendered: bool) -> str:
    if rendered:  # its lines have been made into paragraphs already
        code = _TAG.sub("", re.sub(r"</p>\s*+<p>", "\n\n", code))
    language = arguments.get("language") or arguments.get("lang")
    attribute = f' class="language-{escape(language)}"' if language else ""
    # The visual editor stores the code escaped, and the text editor as it was typed.
    code = code if "<" in code else re.sub(r"&#?\w+;", lambda entity: unescape(entity[0]), code)
    code = escape(code.strip("\r\n"), quote=False)
    return f"<pre><code{attribute}>{code}</code></pre>"
