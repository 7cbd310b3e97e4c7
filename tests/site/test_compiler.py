"""Our compilers give the text that Jinja's own gives."""

import jinja2
import pytest
from jinja2.compiler import CodeGenerator

from pagehook.site.theme.compiler import Compiler, QuickCompiler

SHARED = {
    "base": "a{{ x }}{% block b %}b{{ x }}{% endblock %}c{% if x %}{% block d %}{% endblock %}{% endif %}",  # noqa: E501
    "part": "p{{ x }}{% macro m(y) %}m{{ y }}{% endmacro %}",
}
TEMPLATES = [
    "",
    "{% if x %}{% endif %}",
    "{% extends 'base' %}no{{ x }}{% block b %}1{{ super() }}2{% endblock %}",
    "first{% if x %}{% extends 'base' %}{% endif %}no{% block d %}{{ self['b']() }}{% endblock %}",
    "1{% for n in [1, 2] %}{{ n }}{% include 'part' %}{{ loop.last }}{% endfor %}2",
    "1{% include 'part' without context %}2{% include 'none' ignore missing %}3",
    "{% for n in [1, 2] %}<{% block b scoped %}{{ n }}{% endblock %}>{% else %}none{% endfor %}",
    "{% for n in [[[]], []] recursive %}({{ loop(n) }}){% endfor %}",
    "1{% from 'part' import m with context %}{{ m(x) }}{{ m(*[x]) }}{{ m(**{'y': x}) }}",
    "{% macro m() %}<{{ caller(x) }}>{% endmacro %}1{% call(y) m() %}{{ y }}&{% endcall %}2",
    "1{% filter upper %}a{{ x }}{% include 'part' %}{% endfilter %}2",
    "{% set s %}a{% block b %}{{ x }}{% endblock %}{% endset %}1{{ s }}{{ s }}",
    "{% set n = namespace(v=0) %}{% for i in range(3) %}{% set n.v = i %}{% endfor %}{{ n.v }}",
    "{% with y = x.upper() %}{{ y }}{% include 'part' %}{{ y }}{% endwith %}",
]


def rendered(compiler, template):
    environment = jinja2.Environment(loader=jinja2.DictLoader(SHARED), autoescape=True)
    environment.code_generator_class = compiler
    return environment.from_string(template).render(x="<é>")


@pytest.mark.parametrize("compiler", [Compiler, QuickCompiler])
@pytest.mark.parametrize("template", TEMPLATES)
def test_the_text_is_the_same(compiler, template):
    assert rendered(compiler, template) == rendered(CodeGenerator, template)
