"""Hugo's own shortcodes become Markdown or ours, and the site's get a template each."""

import posixpath
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from html import escape

from pagehook.admin.importing import starters
from pagehook.admin.importing.code import CodeMap, code_block, line_around
from pagehook.admin.importing.headers import split_header
from pagehook.admin.importing.hugo.config import HugoConfig
from pagehook.admin.importing.hugo.content import HugoNode
from pagehook.admin.importing.hugo.go_templates import as_jinja, constant_of
from pagehook.admin.importing.hugo.references import References
from pagehook.admin.importing.hugo.resources import images_of
from pagehook.admin.importing.old_site import OldPage, OldSite, link_to
from pagehook.admin.importing.source_folder import SourceFolder
from pagehook.admin.importing.starters import Arguments, Usage, call_of, shortcode_name
from pagehook.admin.importing.values import dig, text_of
from pagehook.project.problems import ContentError

_STRING = r'"(?:[^"\\]|\\.)*+"|`[^`]*+`'
_TAG = re.compile(
    r"\{\{([<%])(?:\s*+/\*((?:(?!\{\{[<%]/\*).)*?)\*/\s*+"
    rf"|\s*+(/?)\s*+([\w./-]*\w)((?:{_STRING}|\s++|(?!\{{\{{)[^\"`\s])*?)(/?)\s*+)"
    r"([>%])\}\}",
    re.DOTALL,
)
_ARGUMENT = re.compile(rf"(?:([\w-]++)\s*+=\s*+)?({_STRING}|\S++)", re.DOTALL)
_RAW_HTML = ("rawhtml", "raw-html", "raw_html", "raw", "html", "unsafe")
_INCLUDES = re.compile(r"\b[rR]eadFile\b|\.GetPage\b.*\.(?:Content|RenderShortcodes)\b", re.DOTALL)
_CUTS = re.compile(r"(?i)\b(?:findRE|replaceRE|split|substr|slicestr|unmarshal|after|first)")
_MAKES_PATH = re.compile(r'\b(?:printf?|add|path\.Join)\s+"[^"]*/')
_DEEPEST = 20


@dataclass
class _Call:
    tag: re.Match[str]
    args: Arguments
    inner: list["str | _Call"] = field(default_factory=list)
    closing: re.Match[str] | None = None

    @property
    def name(self) -> str:
        return self.tag[4]

    def get(self, name: str, place: int = -1) -> str:
        return self.args.get(name) or self.args.get(place, "")

    def surroundings(self) -> tuple[str, str]:
        return line_around(self.tag.string, self.tag.start(), (self.closing or self.tag).end())


def _parse(text: str) -> list[str | _Call]:
    parts: list[str | _Call] = []
    unclosed: dict[str, list[int]] = {}
    start = 0
    for tag in _TAG.finditer(text):
        parts.append(text[start : tag.start()])
        start = tag.end()
        if not tag[3]:
            if tag[4] and not tag[6]:
                unclosed.setdefault(tag[4], []).append(len(parts))
            parts.append(_Call(tag, _arguments(tag[5] or "")))
        elif unclosed.get(tag[4]) and isinstance(
            call := parts[at := unclosed[tag[4]].pop()], _Call
        ):
            call.inner, call.closing = parts[at + 1 :], tag
            del parts[at + 1 :]
            for inside in call.inner:
                while isinstance(inside, _Call) and unclosed.get(inside.name, [0])[-1:] > [at]:
                    unclosed[inside.name].pop()
    return [*parts, text[start:]]


def _arguments(text: str) -> Arguments:
    args: Arguments = {}
    for place, (key, value) in enumerate(_ARGUMENT.findall(text)):
        bare = value[1:-1].replace('\\"', '"') if value[0] == '"' else value.strip("`")
        args[key or place] = bare
    return args


def _link(url: str, label: str, is_html: bool) -> str:
    if is_html:
        return f'<a href="{escape(url)}">{escape(label or url)}</a>'
    return f"[{label}]({url.replace(' ', '%20')})" if label else f"<{url.replace(' ', '%20')}>"


_POSTS: dict[str, Callable[[_Call], str]] = {
    "gist": lambda call: f"https://gist.github.com/{call.get('user', 0)}/{call.get('id', 1)}",
    "instagram": lambda call: f"https://www.instagram.com/p/{call.get('id', 0)}/",
} | dict.fromkeys(
    ("x", "tweet", "twitter"),
    lambda call: (
        f"https://x.com/{call.get('user') or (call.get('', 1) and call.get('', 0)) or 'i'}"
        f"/status/{call.get('id', 1) or call.get('', 0)}"
    ),
)


class HugoShortcodes:
    def __init__(
        self, source: SourceFolder, config: HugoConfig, site: OldSite, references: References
    ) -> None:
        self._source = source
        self._config = config
        self._site = site
        self._references = references
        self._usages: dict[str, Usage] = {}
        self._first_use: dict[str, tuple[str, int]] = {}
        self._templates: dict[str, tuple[str, str]] = {}  # file and text, by name
        self._including: list[str] = []
        self.paginates = not config.has_all_themes
        for name, file, _ in config.files("layouts"):
            with source.reading(file, "This template was passed over"):
                text = source.text(file)
                self.paginates |= ".Paginat" in text
                if own := re.fullmatch(r"_?shortcodes/([^.]+).*\.(?:html|md)", name):
                    self._templates.setdefault(own[1].lower(), (file, text))

    def converted(self, node: HugoNode, page: OldPage) -> str:
        return self._text(node, page, page.original, 0)

    def _text(self, node: HugoNode, page: OldPage, text: str, depth: int) -> str:
        if "{{" not in text:
            return text
        code = CodeMap(text, is_html=page.markup == "html")

        def joined(parts: list[str | _Call], level: int, in_code: bool) -> str:
            return "".join(p if isinstance(p, str) else one(p, level, in_code) for p in parts)

        def one(call: _Call, level: int, in_code: bool) -> str:
            tag = call.tag
            if tag[2] is not None or level > _DEEPEST:  # one in /* */ is only shown, here too
                return tag.string[tag.start() : (call.closing or tag).end()]
            inner = joined(call.inner, level + 1, in_code or call.name == "highlight")
            line = 0 if depth else page.line_at(tag.start())
            new = self._built_in(node, page, call, inner, line)
            if new is None:
                new = self._inlined(node, page, call, level)
            if new is None:
                new = self._raw_html(call, inner) or self._images(page, call, inner, line)
            if new is None:
                new = self._own(page, call, inner, line)
                if in_code or code.holds(tag.start()):
                    self._source.note("A shortcode inside code is shown as typed", page.file, line)
            return new

        return joined(_parse(text), depth, False)

    def _built_in(
        self, node: HugoNode, page: OldPage, call: _Call, inner: str, line: int
    ) -> str | None:
        name, is_html = call.name.removesuffix("_simple"), page.markup == "html"
        if name in ("ref", "relref"):
            path, mark, fragment = call.get("path", 0).partition("#")
            target = self._references.find(node, path, call.get("lang")) if path else None
            if path and not target:
                self._source.note("A ref names no page", page.file, line)
            href = self._site.href(target.address) if target else link_to(path)
            return href + mark + fragment or "#"
        if name == "highlight":
            if re.search(r"(?i)hl_inline\W+true", call.get("options", 1)):
                return f"<code>{escape(inner)}</code>" if is_html or "`" in inner else f"`{inner}`"
            return code_block(inner, call.get("lang", 0), *call.surroundings(), is_html=is_html)
        if name == "param":
            keys = call.get("name", 0).lower().split(".")
            return text_of(dig(node.values, *keys) or dig(node.language.config, "params", *keys))
        if name == "comment" and call.closing:
            return ""
        if name in _POSTS and (name not in self._templates or not call.closing):
            self._source.note("An embedded post or gist became a link", page.file, line)
            return _link(_POSTS[name](call), "", is_html)
        if name == "details" and call.closing:
            summary = escape(call.get("summary", 0) or call.get("title") or "Details", quote=False)
            opened = " open" if call.get("open") == "true" else ""
            gap = "\n\n" if call.surroundings()[0].strip() else f"\n\n{call.surroundings()[0]}"
            parts = [
                f"<details{opened}><summary>{summary}</summary>",
                inner.strip(),
                "</details>\n",
            ]
            return gap.join(parts)
        if name == "qr" and name not in self._templates:
            self._source.note("A QR code became its text", page.file, line)
            return escape(call.get("text") or inner.strip(), quote=False)
        if name.endswith(".inline"):
            self._source.note(
                "An inline shortcode is a Go template, and was left out", page.file, line
            )
            return ""
        return None

    def _inlined(self, node: HugoNode, page: OldPage, call: _Call, level: int) -> str | None:
        """The text of a shortcode that only stands for some text, or for a file."""
        file, template = self._templates.get(call.name.lower(), ("", ""))
        if not file or call.closing:
            return None
        constant = constant_of(template, node.language.config)
        if constant is not None:
            if call.surroundings()[1].startswith("/"):  # after the base URL
                constant = constant.removesuffix("/")
            return constant if file.endswith(".md") or "<" not in constant else None
        if not _INCLUDES.search(template) or _CUTS.search(template):
            return None
        name = call.get("file", 0) or call.get("path") or call.get("src") or call.get("page")
        places = (posixpath.dirname(page.file), ".", "content")
        files = [posixpath.normpath(f"{place}/{name}") for place in places]
        if "GetPage" in template and _MAKES_PATH.search(template):
            return None  # the argument is only part of the page's name
        if "GetPage" in template and (other := self._references.find(node, name)) and other.page:
            if not other.was_built:
                return ""
            files.insert(0, other.page.file)
        with suppress(ContentError, StopIteration):
            file = next(filter(self._source.has_file, files))
            extension = posixpath.splitext(file)[1][1:]
            if extension == "svg":  # which the sanitiser would remove
                self._site.spare_files[f"/{file}"] = file
                return f'<img src="{self._site.href(f"/{file}")}" alt="">'
            text = self._source.text(file)
            if extension in ("md", "markdown", "html") and call.get("code") != "true":
                return self._included(node, page, file, split_header(text)[1], level)
            return code_block(text, extension, *call.surroundings(), is_html=page.markup == "html")
        return None

    def _included(self, node: HugoNode, page: OldPage, file: str, text: str, level: int) -> str:
        if file in (page.file, *self._including):
            self._source.note("A file includes itself, which was left out", file)
            return ""
        self._including.append(file)
        text = self._text(node, page, text, level + _DEEPEST // 4)
        self._including.pop()
        return text

    def _raw_html(self, call: _Call, inner: str) -> str | None:
        """Ours needs no shortcode around HTML, but would end the block at an empty line."""
        if call.name.lower() not in _RAW_HTML or not inner.strip():
            return None
        return inner.strip() if "<pre" in inner else re.sub(r"\n\s*\n", "\n", inner.strip())

    def _images(self, page: OldPage, call: _Call, inner: str, line: int) -> str | None:
        """Of a shortcode that looks for them beside the page, by a pattern or a name."""
        _, template = self._templates.get(call.name.lower(), ("", ""))
        name = call.get("match", 0) or call.get("name") or call.get("src")
        if ".Resources" not in template or "<img" not in template or name in page.resources:
            return None
        if name and "//" not in name:
            images = images_of(page, name) or images_of(page, f"**{name}*")
        else:
            images = [] if call.args or inner.strip() else images_of(page, "**")
        if not images:
            return None
        self._source.note("A shortcode became the images that it names", page.file, line)
        alt = escape(call.get("alt"))
        tags = "".join(f'<img src="{link_to(image)}" alt="{alt}">' for image in images)
        return " ".join(filter(None, (tags, call.get("caption"), inner.strip())))

    def _own(self, page: OldPage, call: _Call, inner: str, line: int) -> str:
        name = shortcode_name(call.name)
        usage = self._usages.setdefault(call.name, Usage())
        is_inline = any(side.strip(" \t>") for side in call.surroundings()) and "\n\n" not in inner
        usage.add(call.args, has_inner=bool(inner.strip()), is_inline=is_inline)
        self._first_use.setdefault(call.name, (page.file, line))
        typed = call.tag[5].rstrip()
        opening = f"{{{{< {name}{typed} {call.tag[6]}>}}}}"
        if re.search(r"\s=|=\s", re.sub(_STRING, '""', typed)):
            opening = call_of(name, call.args)
        return f"{opening}{inner}{{{{< /{name} >}}}}" if call.closing else opening

    def write_templates(self) -> None:
        for name, usage in self._usages.items():
            file, template = self._templates.get(name.lower(), ("", ""))
            if starters.BUILT_IN.get(name, set()) & usage.values.keys():
                continue
            # An icon or a picture that is placed by the old style sheet would fill the page.
            is_portable = file.endswith(".html") and "<svg" not in template
            jinja = as_jinja(template, self._config.default.config) if is_portable else None
            if name == "vimeo_simple" and not jinja:
                jinja = starters.VIMEO_SIMPLE
            if not jinja:
                jinja = starters.starter(name, usage)
                self._source.note(starters.note_for(jinja), *self._first_use[name])
            self._site.shortcodes[shortcode_name(name)] = jinja
