"""What the old pages showed besides text: frames become shortcodes, and the rest needs a person."""

import re
from html import unescape

from pagehook.admin.importing.code import CodeMap, outside_code
from pagehook.admin.importing.old_site import OldPage, OldSite
from pagehook.admin.importing.source_folder import SourceFolder
from pagehook.admin.importing.starters import Arguments, call_of
from pagehook.content.html.videos import video_at

_FRAME = re.compile(r"(?i)<iframe(\s[^<>]*+)>(?:[^<]++|<(?!/?iframe))*+</iframe>")
# These fetch a gist, or dress up the link or quotation before them.
_LOADED = r"""[^<>]{0,200}?\ssrc=["'](?:https?:)?//(?:(?P<gist>gist\.github\.com/[\w/-]++)\.js
    | platform\.(?:twitter|x)\.com/widgets | (?:www\.)?instagram\.com/embed
    | (?:cdn\.iframe\.ly|iframely\.net)/embed)"""
_LOADER = re.compile(
    rf"""<script{_LOADED}[^<>]*+>\s*+</script>
    | (?P<card><a\ href="(?P<url>https?://[^"<>]++)"\ data-iframely-url[^<>]*+>)(?=</a>)""",
    re.VERBOSE,
)
_ATTRIBUTE = re.compile(
    r"""(?i)\s(src|title|width|height)\s*=\s*(?:"([^"]*+)"|'([^']*+)'|(\S++))"""
)
_FRAME_TEMPLATE = """\
{#- A frame that the old site's page had as HTML, where the sanitiser would make it a link. -#}
<iframe src="{{ href(args.src) }}" title="{{ args.get('title', args.src) }}"
  width="{{ args.get('width', '100%') }}" height="{{ args.get('height', '400') }}"
  style="max-width: 100%; border: 0" loading="lazy" allowfullscreen></iframe>
"""
_NEEDS_PERSON = {
    "The sanitiser removes a script, form or plug-in here; move it into a shortcode": re.compile(
        rf"(?ix)<(?:script(?!{_LOADED})|form|object|embed|canvas)[\s>]"
    ),
    "TeX formulas are shown as typed; add KaTeX or MathJax under [theme] head": re.compile(
        r"\$\$(?=\s*+[^\s$][^$]{0,2000}+\$\$)"
    ),
}


def settle_embeds(page: OldPage, old: OldSite, source: SourceFolder) -> None:
    is_html = page.markup == "html"
    code = CodeMap(page.original, is_html=is_html)
    for message, pattern in _NEEDS_PERSON.items() if page.is_public else ():
        places = (found.start() for found in pattern.finditer(page.original))
        if (place := next((at for at in places if not code.holds(at)), None)) is not None:
            source.note(message, page.file, page.line_at(place))
    if page.markup not in ("md", "html"):
        source.note("This is neither Markdown nor HTML, and was copied as it is", page.file, 1)
    body = outside_code(_FRAME, _as_shortcode, page.body, is_html=is_html)
    body = outside_code(_LOADER, _as_link, body, is_html=is_html)
    if body != page.body and "{{< old-frame " in body:
        old.shortcodes["old-frame"] = _FRAME_TEMPLATE
    page.body = _with_emoji(body, is_html=is_html) if old.has_emoji else body


def _as_link(found: re.Match[str]) -> str:
    if found["gist"]:
        return f'<p><a href="https://{found["gist"]}">{found["gist"]}</a></p>'
    return found["card"] + found["url"] if found["card"] else ""


def _as_shortcode(frame: re.Match[str]) -> str:
    found = _ATTRIBUTE.findall(frame[1])
    args: Arguments = {name.lower(): unescape("".join(values)) for name, *values in found}
    args["src"] = re.sub("^//", "https://", args.get("src", "").strip())
    if not args["src"] or "{{" in frame[1] or video_at(args["src"]):  # a build makes its player
        return frame[0]
    return call_of("old-frame", args)


def _with_emoji(text: str, *, is_html: bool) -> str:
    def emoji_of(name: re.Match[str]) -> str:
        from emoji import emojize  # slow to import

        return emojize(name[0], language="alias")

    return outside_code(re.compile(r"(?<![\w/]):[a-z0-9_+-]++:"), emoji_of, text, is_html=is_html)
