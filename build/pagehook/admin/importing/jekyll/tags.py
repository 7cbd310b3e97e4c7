"""Jekyll's Liquid tags, and those of its plug-ins, as Markdown or shortcodes."""

import posixpath
import re
from contextlib import suppress
from typing import Any

from liquid import RenderContext, Token
from liquid.exceptions import LiquidError

from pagehook.admin.importing import starters
from pagehook.admin.importing.code import code_block, line_around, outside_code
from pagehook.admin.importing.jekyll import themes
from pagehook.admin.importing.jekyll.bounds import LiquidClock
from pagehook.admin.importing.jekyll.config import JekyllConfig
from pagehook.admin.importing.jekyll.documents import JekyllDocument
from pagehook.admin.importing.jekyll.expansion import JekyllLiquid, Liquid
from pagehook.admin.importing.jekyll.filters import jekyll_filters, markdownify, origin_of
from pagehook.admin.importing.jekyll.languages import translated
from pagehook.admin.importing.jekyll.syntax import made_strict, without_comments
from pagehook.admin.importing.old_site import OldSite, link_to
from pagehook.admin.importing.source_folder import SourceFolder
from pagehook.admin.importing.starters import Arguments, Usage, call_of, shortcode_name
from pagehook.admin.importing.values import Table, text_of
from pagehook.project.problems import ContentError

_STRING = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'"""
_PARAMETER = re.compile(rf"""([\w-]++)\s*+=\s*+({_STRING}|[\w.\[\]'"-]++)""", re.DOTALL)
_WORD = re.compile(rf"(?:([\w-]++)(?:=|:(?!/)\s*+))?({_STRING}|\S++)", re.DOTALL)
# Marks that no text has, around code until the text is whole, and around a parameter's name.
_CODE = re.compile("\x01([^\x01\x02]*+)\x02([^\x01\x03]*+)\x03")
_SLOT = re.compile("\x04([\\w-]+)\x04")
_EMBED = re.compile(r"<(?:iframe|form|script|object|embed)\b", re.IGNORECASE)
_FOR_THE_THEME = ("seo", "feed_meta", "i18n_headers", "last_modified_at", "toc")
_TRANSLATING = {"t": "t", "translate": "t", "tf": "tf", "translate_file": "tf"} | {
    "tl": "tl",
    "translate_link": "tl",
}
_CODE_TAGS = ("highlight", "codeblock", "prism")


class JekyllTags:
    def __init__(
        self,
        source: SourceFolder,
        config: JekyllConfig,
        site: OldSite,
        documents: list[JekyllDocument],
    ) -> None:
        self._source = source
        self._config = config
        self._site = site
        self._liquid = JekyllLiquid(source, self._tag)
        self._liquid.filters |= jekyll_filters(site)
        self._includes = config.file_of(text_of(config.values.get("includes_dir")) or "_includes")
        self._usages: dict[str, Usage] = {}
        self._wants_shortcodes = self._is_markdown = False
        self._lang = site.lang
        self._clock = LiquidClock()
        origin = re.escape(origin_of(site) or "\0")
        self._own_origin = re.compile(rf"""(?:(?<=\]\()|(?<=\]: )|(?<==["'])){origin}(?=/)""")
        self._namespaces = {
            (text_of(each.page.values.get("namespace")), each.page.lang): each.page.address
            for each in documents
        }
        self._addresses = {config.name_of(file): address for address, file in site.files.items()}
        self._addresses |= {document.name: document.page.address for document in documents}
        self._posts = {
            _post_name(each.name): each.page.address
            for each in documents
            if each.collection == "posts"
        }

    def expanded(self, document: JekyllDocument, liquid: Liquid, variables: Table) -> str:
        page, text = document.page, liquid.text
        if "{{" not in text and "{%" not in text:
            return text
        self._liquid.file, self._wants_shortcodes = page.file, page.markup != "text"
        self._is_markdown, self._lang = page.markup == "md", page.lang
        try:
            new = self._clock.render(self._liquid.template(*liquid), variables)
        except (ContentError, LiquidError, RecursionError, ValueError) as error:
            line, why = (error.line, f" ({error})") if isinstance(error, ContentError) else (0, "")
            message = f"Liquid that cannot be expanded was left as typed{why}"
            self._source.note(message, liquid.file or page.file, line or liquid.line)
            return without_comments(text)

        def block(found: re.Match[str]) -> str:
            around = line_around(new, *found.span())
            return code_block(found[2], found[1], *around, is_html=page.markup != "md")

        new = re.sub("[\x01-\x04]", "", _CODE.sub(block, new))
        if not self._wants_shortcodes:
            return new
        # A link that began with the site's URL then follows it to another host.
        return outside_code(self._own_origin, lambda _: "", new, is_html=not self._is_markdown)

    def with_includes(self, text: str) -> str:
        """Unexpanded, and one level deep: enough to tell what kind of file it makes."""

        def included(tag: re.Match[str]) -> str:
            file = self._liquid.file_below(self._includes, tag[1])
            return self._source.read(file, 2000).decode(errors="replace") if file else ""

        with suppress(ContentError):
            return re.sub(r"\{%-?\s*+include\s++([\w./-]++)\s*+-?%\}", included, text[:2000])
        return text

    def _tag(self, token: Token, markup: str, context: RenderContext) -> str:
        name = token.value
        if name in ("include", "include_cached", "include_relative"):
            return self._include(token, markup, context)
        markup = self._liquid.inside(context, markup, {}).strip()
        if name in _TRANSLATING and self._config.has_i18n_folder:
            return self._translation(_TRANSLATING[name], markup, token, context)
        if name.removeprefix("end") == "static_href":  # Polyglot's, around a link that it leaves
            return ""
        if name in ("post_url", "link"):
            key = markup.strip("/\"'")
            address = (
                self._addresses.get(key)
                if name == "link"
                else self._posts.get(_post_name(key + ".md"))
            )
            if address is None:
                self._note("A link or post_url names no page", token)
            # Jekyll 3 left the base URL out, so pages put it in front; Jekyll 4 does not.
            before = token.source[max(0, token.start_index - 40) : token.start_index]
            prefix = "" if re.search(r"baseurl\s*-?\}\}/?\{%-?\s*$", before) else self._site.prefix
            return link_to(prefix + (address or f"/{key}"))
        if name in _CODE_TAGS:
            language = re.search(r"lang:(\S+)|^([\w+#.-]+)", markup)
            return f"\x01{language[language.lastindex or 0] if language else ''}\x02"
        if name.removeprefix("end") in _CODE_TAGS:
            return "\x03"
        if name == "gist":
            self._note("An embedded post or gist became a link", token)
            url = f"https://gist.github.com/{link_to(markup.partition(' ')[0])}"
            return f"<{url}>" if self._is_markdown else f'<a href="{url}">{url}</a>'
        return "" if name.lower() in _FOR_THE_THEME else self._plugin(token, markup)

    def _note(self, message: str, token: Token) -> None:
        self._source.note(message, *self._liquid.place_of(token))

    def _translation(self, kind: str, markup: str, token: Token, context: RenderContext) -> str:
        is_variable = re.fullmatch(r"[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*", markup)
        key = (is_variable and text_of(_value(markup, context))) or _unquoted(markup)
        if kind == "t":
            return translated(key, self._lang, self._config)
        if kind == "tl":
            name, _, spelt = key.partition(" ")
            lang = self._config.language_of(spelt.strip()) or self._lang
            found = (self._namespaces.get((name, each)) for each in (lang, self._site.lang))
            return self._site.href(next(filter(None, found), "/"))
        for lang in (self._lang, self._site.lang):
            folder = self._config.file_of(f"_i18n/{self._config.languages.get(lang)}")
            if file := self._liquid.file_below(folder, key):
                shown = self._liquid.inside(context, self._text(file, token), {}, file)
                is_markdown = file.rpartition(".")[2] in self._config.markdown
                return markdownify(shown) if is_markdown and not self._is_markdown else shown
        self._note("An included file is missing", token)
        return ""

    def _text(self, file: str, token: Token) -> str:
        try:
            return self._source.text(file)
        except ContentError as error:
            raise LiquidError(str(error), token=token) from None

    def _include(self, token: Token, markup: str, context: RenderContext) -> str:
        named = re.match(r"(?:\{\{.*?\}\}|\S)*", markup)
        end = named.end() if named else 0
        name = self._liquid.inside(context, markup[:end], {}).strip()
        parameters = {key: _value(text, context) for key, text in _PARAMETER.findall(markup, end)}
        is_relative = token.value == "include_relative"
        folder = posixpath.dirname(self._liquid.file) or "." if is_relative else self._includes
        if not (file := self._liquid.file_below(folder, name)):
            if is_relative or ".." in name:
                self._note("An included file is missing", token)
                return ""
            return self._from_theme(name, parameters, token, context)
        text = self._text(file, token)
        shown = self._liquid.inside(context, text, {"include": parameters}, file)
        if self._is_markdown and _EMBED.search(shown):
            is_outermost = self._liquid.place_of(token)[0] == self._liquid.file
            if is_outermost and file.rpartition(".")[2] not in self._config.markdown:
                return self._embed(name, text, parameters, shown, context)
        # Indented HTML, or a line break in it, means something else in Markdown.
        is_markup = file.rpartition(".")[2] not in self._config.markdown
        is_markup = is_markup and not re.search("<pre|\x01|```|markdown=", shown)
        return (
            re.sub(r"\n\s++(?=<)", "\n", shown.lstrip())
            if is_markup and shown.lstrip()[:1] == "<"
            else shown
        )

    def _from_theme(
        self, name: str, parameters: Table, token: Token, context: RenderContext
    ) -> str:
        if name in themes.INCLUDES:
            return self._liquid.inside(context, themes.INCLUDES[name], {"include": parameters})
        args: Arguments = {key: text_of(value) for key, value in parameters.items()}
        for provider in ("youtube", "vimeo"):
            if provider in f"{args.get('provider')} {name.lower()}" and "id" in args:
                return self._shortcode(provider, {"id": args["id"]}, token)
        return self._shortcode(posixpath.splitext(name)[0], args, token)

    def _embed(
        self, name: str, text: str, parameters: Table, shown: str, context: RenderContext
    ) -> str:
        """The sanitiser would remove it, so it becomes a shortcode with the same parameters."""
        args: Arguments = {key: text_of(value) for key, value in parameters.items()}
        slots = {key: f"\x04{key}\x04" for key in parameters}
        general = self._liquid.inside(context, text, {"include": slots})
        if _SLOT.sub(lambda slot: args.get(slot[1], ""), general) != shown or "<" in str(args):
            general, args = shown, {}
        jinja = _SLOT.sub(r'{{ args.get("\1", "") }}', starters.jinja_text(general.strip())) + "\n"
        stem = name = shortcode_name(posixpath.splitext(name)[0])
        number = 1
        while name in starters.BUILT_IN or self._site.shortcodes.setdefault(name, jinja) != jinja:
            name = f"{stem}-{(number := number + 1)}"
        return call_of(name, args)

    def _plugin(self, token: Token, markup: str) -> str:
        name = token.value
        if name.startswith("end") and shortcode_name(name[3:]) in self._usages:
            return f"{{{{< /{shortcode_name(name[3:])} >}}}}" if self._wants_shortcodes else ""
        args: Arguments = {}
        for key, text in _WORD.findall(markup):
            args[key or sum(isinstance(each, int) for each in args)] = _unquoted(text.rstrip(","))
        if name == "youtube":
            args = {
                "id": re.split("[/=]", re.sub("&.*", "", markup.strip("\"'").split(" ")[0]))[-1]
            }
        return self._shortcode(name, args, token, has_inner=f"end{name}" in token.source)

    def _shortcode(
        self, name: str, args: Arguments, token: Token, *, has_inner: bool = False
    ) -> str:
        name = shortcode_name(name)
        if not self._wants_shortcodes:
            self._note("A plug-in's tag or a theme's include was left out of a file", token)
            self._usages.setdefault(name, Usage())
            return ""
        if name == "figure" and "src" not in args:
            name = "figure-2"
        if name not in starters.BUILT_IN:
            if name not in self._site.shortcodes:
                self._note(starters.NOTE, token)
            before = line_around(token.source, token.start_index, token.start_index)[0]
            usage = self._usages.setdefault(name, Usage())
            usage.add(args, has_inner=has_inner, is_inline=bool(before.rpartition("{%")[0].strip()))
            self._site.shortcodes.setdefault(name, "")
        return call_of(name, args)

    def write_templates(self) -> None:
        for name, usage in self._usages.items():
            if self._site.shortcodes.get(name) == "":
                self._site.shortcodes[name] = starters.starter(name, usage)


def _post_name(name: str) -> str:
    stem = posixpath.splitext(posixpath.basename(name))[0]
    return re.sub(r"(?<=-)0(?=\d-)", "", stem[:11]) + stem[11:]


def _unquoted(text: str) -> str:
    is_quoted = re.fullmatch(_STRING, text, re.DOTALL)
    return text[1:-1].replace(f"\\{text[0]}", text[0]) if is_quoted else text


def _value(text: str, context: RenderContext) -> Any:
    if text[0] in "\"'":
        return _unquoted(text)
    context.env.from_string(
        made_strict(f"{{% assign parameter_ = {text} %}}", 0)
    ).render_with_context(context, context.get_buffer())
    return context.resolve("parameter_")
