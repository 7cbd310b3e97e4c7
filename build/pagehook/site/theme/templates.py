"""Jinja, set up so that text stays text and every mistake has a file and a line."""

import re
from collections.abc import MutableMapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.bccache import Bucket
from jinja2.compiler import CodeGenerator, Frame
from markupsafe import Markup, escape

from pagehook.project.documents import decode_text
from pagehook.project.problems import ContentError
from pagehook.project.settings import did_you_mean
from pagehook.site.theme.files import BUNDLED_PREFIX, Theme
from pagehook.system.memo import Memo

_FOLDER = "templates/"


def _escape(value: object) -> str:
    """What compiled templates call for each `{{ value }}`. They only join the results, so plain
    text needs no Markup made of it, which would be a third of a page's rendering time.
    """
    if type(value) is str:
        if "&" in value or "<" in value or ">" in value or '"' in value or "'" in value:
            return escape(value)
        return value
    return value if type(value) is Markup else escape(value)


class _BytecodeCache(jinja2.BytecodeCache):
    def __init__(self, cache: Path) -> None:
        self._cache = cache

    def load_bytecode(self, bucket: Bucket) -> None:
        if data := Memo(self._cache, bucket.key, bucket.checksum).recall():
            bucket.bytecode_from_string(data)

    def dump_bytecode(self, bucket: Bucket) -> None:
        Memo(self._cache, bucket.key, bucket.checksum).write(bucket.bytecode_to_string())


class _Loader(jinja2.BaseLoader):
    def __init__(self, texts: dict[str, bytes]) -> None:
        self._texts = texts
        self._broken: dict[str, tuple[str, int]] = {}  # or every page would compile it again

    def get_source(self, environment: jinja2.Environment, template: str) -> tuple[str, str, None]:
        if template not in self._texts:
            raise jinja2.TemplateNotFound(template, f"there is no template named {template!r}")
        return decode_text(self._texts[template]), _FOLDER + template, None

    def load(
        self,
        environment: jinja2.Environment,
        name: str,
        globals: MutableMapping[str, Any] | None = None,
    ) -> jinja2.Template:
        if name not in self._broken:
            try:
                template = super().load(environment, name, dict(globals or {}))
                template.root_render_func.__globals__["escape"] = _escape
                return template
            except jinja2.TemplateSyntaxError as error:
                self._broken[name] = (error.message or "syntax error", error.lineno)
            except ContentError as error:
                self._broken[name] = (str(error), error.line)
        raise ContentError(*self._broken[name], file=_FOLDER + name)


class _SharingContext(CodeGenerator):
    """Imported macros get what their page has. Jinja would else keep one copy for all pages."""

    def visit_Import(self, node: nodes.Import, frame: Frame) -> None:
        node.with_context = True
        super().visit_Import(node, frame)

    def visit_FromImport(self, node: nodes.FromImport, frame: Frame) -> None:
        node.with_context = True
        super().visit_FromImport(node, frame)


class Templates:
    def __init__(self, cache: Path, theme: Theme) -> None:
        self._theme = theme
        self._environment = jinja2.Environment(
            loader=_Loader(theme.templates),
            bytecode_cache=_BytecodeCache(cache),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            auto_reload=False,
            cache_size=-1,
        )
        self._environment.code_generator_class = _SharingContext
        self._environment.globals["asset"] = self._asset
        # Output must be the same on every build.
        del self._environment.globals["lipsum"], self._environment.filters["random"]

    def _asset(self, name: str) -> str:
        assets = self._theme.assets
        if name not in assets:
            raise LookupError(f"templates/static/{name} is missing.{did_you_mean(name, [*assets])}")
        return self._theme.settings.href(assets[name])

    def render(self, name: str, context: dict[str, Any]) -> str:
        try:
            return self._environment.get_template(name).render(context)
        except ContentError:
            raise
        except Exception as error:
            file, line = _FOLDER + name, 0
            trace = error.__traceback__
            while trace:
                if (found := trace.tb_frame.f_code.co_filename).startswith(_FOLDER):
                    file, line = found, trace.tb_lineno
                trace = trace.tb_next
            raise ContentError(_explain(error), line, file) from None


@lru_cache(maxsize=1)
def templates_for(cache: Path, theme: Theme) -> Templates:
    """A running builder compiles its templates once per theme."""
    return Templates(cache, theme)


def _explain(error: Exception) -> str:
    if isinstance(error, jinja2.UndefinedError):
        message = re.sub(r"pagehook[\w.]*\.(Shown)?", "", str(error))
        return f"{message}; see docs/templates.md"
    if isinstance(error, RecursionError):
        return (
            f'the template includes itself; to extend the bundled one, name it "{BUNDLED_PREFIX}…"'
        )
    return str(error)
