"""Jinja, set up so that text stays text and every mistake has a file and a line."""

import re
from collections.abc import MutableMapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import jinja2
from jinja2.bccache import Bucket

from pagehook.project.documents import decode_text
from pagehook.project.problems import ContentError, did_you_mean
from pagehook.site.theme.compiler import Compiler, QuickCompiler
from pagehook.site.theme.files import BUNDLED_PREFIX, Theme
from pagehook.system.memo import Memo

_FOLDER = "templates/"


class _BytecodeCache(jinja2.BytecodeCache):
    def __init__(self, cache: Path, compiler: str) -> None:
        self._cache = cache
        self._compiler = compiler

    def _memo(self, bucket: Bucket) -> Memo:
        return Memo(self._cache, f"{self._compiler} {bucket.key}", bucket.checksum)

    def load_bytecode(self, bucket: Bucket) -> None:
        if data := self._memo(bucket).recall():
            bucket.bytecode_from_string(data)

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._memo(bucket).write(bucket.bytecode_to_string())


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
                return super().load(environment, name, dict(globals or {}))
            except jinja2.TemplateSyntaxError as error:
                self._broken[name] = (error.message or "syntax error", error.lineno)
            except ContentError as error:
                self._broken[name] = (str(error), error.line)
        raise ContentError(*self._broken[name], file=_FOLDER + name)


class Templates:
    def __init__(self, cache: Path, theme: Theme) -> None:
        self._theme = theme
        self._quick = self._environment(cache, QuickCompiler)
        self._usual = self._environment(cache, Compiler)
        self._not_quick: set[str] = set()

    def _environment(self, cache: Path, compiler: type[Compiler]) -> jinja2.Environment:
        environment = jinja2.Environment(
            loader=_Loader(self._theme.templates),
            bytecode_cache=_BytecodeCache(cache, compiler.__name__),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            auto_reload=False,
            cache_size=-1,
        )
        environment.code_generator_class = compiler
        environment.globals["asset"] = self._asset
        # Output must be the same on every build.
        del environment.globals["lipsum"], environment.filters["random"]
        return environment

    def _asset(self, name: str) -> str:
        assets = self._theme.assets
        if name not in assets:
            raise LookupError(f"templates/static/{name} is missing.{did_you_mean(name, [*assets])}")
        return self._theme.settings.href(assets[name])

    def preload(self) -> None:
        """Those that any site's pages may use. A mistake is reported by the page that meets it."""
        for name in self._theme.templates:
            if name.endswith(".html") and "/" not in name:
                with suppress(Exception):
                    self._quick.get_template(name)

    def render(self, name: str, context: dict[str, Any]) -> bytes:
        if name not in self._not_quick:
            try:
                template = self._quick.get_template(name)
                pieces = template.root_render_func(template.new_context(context))
                return b"".join(map(str.encode, pieces))  # most are ASCII, which is only copied
            except Exception:  # a key of a dict, say; or a mistake, which Jinja explains below
                self._not_quick.add(name)
        try:
            return self._usual.get_template(name).render(context).encode()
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
