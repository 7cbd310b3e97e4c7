"""Templates for the old site's shortcodes."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

Arguments = dict[str | int, str]  # those without a name go by their place

IMAGE = re.compile(r"(?i)\.(?:png|jpe?g|gif|webp|avif|svg)(?:$|[?#])")
_MEDIA = {
    "img": IMAGE,
    "video": re.compile(r"(?i)\.(?:mp4|webm|mov|ogv)$"),
    "audio": re.compile(r"(?i)\.(?:mp3|ogg|m4a|wav)$"),
    "a": re.compile(r"^(?:https?://|mailto:|\.{0,2}/)\S*$"),
}
_PHRASE = re.compile(r"(?![a-z-]+:.*;).* .*", re.DOTALL)
_WORDS = ("title", "name", "label", "heading", "header", "summary", "text", "caption", "content")
_WORDS_AFTER = ("description", "subtitle", "author", "source", "attr")
CODE_NAMES = "code|codeblock|terminal|mermaid|goat|plantuml|graphviz|e?charts?|katex|math"
_TONES = "note|info|tip|hint|important|warn|warning|caution|danger|error"
_CALLOUTS = "admonition|alert|aside|callout|notice|message"
_COMMENT = "{#- A starter, written by `pagehook import`. It gets `args` and `inner`. -#}\n"
NOTE = "A shortcode got a starter in templates/shortcodes/; compare it with the old page"
_SHOWS_NOTHING = "A shortcode shows nothing until you write its file in templates/shortcodes/"
# The built-in shortcodes, and the arguments of which each needs one.
BUILT_IN: dict[str, set[str | int]] = {"figure": {"src"}, "youtube": {"id", 0}, "vimeo": {"id", 0}}
VIMEO_SIMPLE = '{% include "shortcodes/vimeo.html" %}\n'


@dataclass
class Usage:
    """How the pages call one shortcode."""

    values: dict[str | int, list[str]] = field(default_factory=dict)
    has_inner: bool = False
    is_inline: bool = False  # somewhere it stands inside a line of text

    def add(self, args: Arguments, *, has_inner: bool, is_inline: bool) -> None:
        for key, value in args.items():
            self.values.setdefault(key, []).append(value)
        self.has_inner |= has_inner
        self.is_inline |= is_inline

    def keys_of(self, tag: str) -> list[str | int]:
        found = _MEDIA[tag].search
        return [
            k for k, each in self.values.items() if 2 * sum(map(bool, map(found, each))) > len(each)
        ]


def shortcode_name(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]+", "-", name).strip("-_") or "shortcode"


def call_of(name: str, args: Arguments) -> str:
    words = [
        ("" if isinstance(key, int) else f"{key}=") + _quoted(value) for key, value in args.items()
    ]
    return f"{{{{< {' '.join([name, *words])} >}}}}"


def _quoted(value: str) -> str:
    if re.search(r'["\\\n]', value) and "`" not in value:
        return f"`{value}`"
    return '"' + value.replace('"', '\\"') + '"'


def jinja_text(text: str) -> str:
    return re.sub(r"\{[{%#]|\{\Z", lambda mark: f'{{{{ "{mark[0]}" }}}}', text)


def starter(name: str, usage: Usage) -> str:
    """It shows what the pages hand to it: an image or other file, words, a link, inner text."""
    is_code = re.fullmatch(CODE_NAMES, name, re.IGNORECASE) is not None
    media = {tag: usage.keys_of(tag) for tag in _MEDIA}
    files = [key for tag in ("img", "video", "audio") for key in media[tag]]
    links = [key for key in media["a"] if key not in files]
    places = [key for key in usage.values if isinstance(key, int) and key not in files + links]
    is_callout = usage.has_inner and bool(re.fullmatch(f"(?i){_TONES}|{_CALLOUTS}", name))
    tone = _tone(name, usage) if is_callout else ""
    if usage.has_inner:  # a single word is then a style, such as "center", and so is CSS
        places = [key for key in places if any(map(_PHRASE.fullmatch, usage.values[key]))]
    words: list[str | int] = [*(key for key in _WORDS if key in usage.values), *places]
    shown = [
        _if(key, f'<img src="{_href(key)}" alt="{_print("alt")}" loading="lazy">')
        if tag == "img"
        else _if(key, f'<{tag} src="{_href(key)}" controls></{tag}>')
        for tag in ("img", "video", "audio")
        for key in media[tag]
    ]
    label = " ".join(_if(key, f"{{{{ markdown({_value(key)}) }}}}") for key in words)
    inner = "<pre><code>{{ inner_text.strip() }}</code></pre>" if is_code else "{{ inner }}"
    inner = inner if usage.has_inner else ""
    if links and not label and usage.is_inline:
        label, inner = inner, ""
    if links:
        link = _print(links[0])
        given = " or ".join(_value(key) for key in words) or ("inner" if label else "false")
        text = f"{{% if {given} %}}{label}{{% else %}}{link}{{% endif %}}" if label else link
        label = _if(links[0], f'<a href="{_href(links[0])}">{text}</a>', label)
    if tone and not links:
        given = " or ".join(_value(key) for key in words)
        label = f"{{% if {given} %}}{label}{{% else %}}{tone}{{% endif %}}" if label else tone
    shown += [f"<strong>{label}</strong>" if label and inner else label, inner]
    shown += [_if(key, _print(key)) for key in _WORDS_AFTER if key in usage.values]
    anchor = _if("id", f' id="{_print("id")}"') if "id" in usage.values and usage.has_inner else ""
    if usage.is_inline:
        return _wrapped("span", anchor, filter(None, shown))
    look = ' class="box"' if is_callout else ' style="margin-bottom: 1em"'
    return _wrapped("div", anchor + look, filter(None, shown))


def note_for(template: str) -> str:
    return NOTE if template != _COMMENT else _SHOWS_NOTHING


def _tone(name: str, usage: Usage) -> str:
    """Themes say "Warning" with a colour, which a starter does not have."""
    for key in ("type", "kind", "style", "context", 0):
        if any(re.fullmatch(f"(?i){_TONES}", value) for value in usage.values.get(key, ())):
            return f"{{{{ {_value(key)} | capitalize }}}}"
    return name.capitalize() if re.fullmatch(f"(?i){_TONES}", name) else ""


def _wrapped(tag: str, attributes: str, parts: Iterable[str]) -> str:
    gap = "\n" if tag == "div" else ""
    body = (gap or " ").join(parts)
    return f"{_COMMENT}<{tag}{attributes}>{gap}{body}{gap}</{tag}>\n" if body else _COMMENT


def _value(key: str | int) -> str:
    return f"args.get({key!r}, '')"


def _print(key: str | int) -> str:
    return f"{{{{ {_value(key)} }}}}"


def _href(key: str | int) -> str:
    return f"{{{{ href({_value(key)}) }}}}"


def _if(key: str | int, text: str, otherwise: str = "") -> str:
    otherwise = otherwise and f"{{% else %}}{otherwise}"
    return f"{{% if args.get({key!r}) %}}{text}{otherwise}{{% endif %}}"
