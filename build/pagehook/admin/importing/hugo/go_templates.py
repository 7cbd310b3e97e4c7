"""The plain part of Go's templates, in which most shortcodes are written, put into Jinja."""

import json
import re

from pagehook.admin.importing.starters import jinja_text
from pagehook.admin.importing.values import Table, dig, text_of

_ACTION = re.compile(r"\{\{(- |-\n)?(/\*.*?\*/|(?:(?!\{\{).)*?)( -|\n-)?\}\}", re.DOTALL)
_WORD = re.compile(r'"(?:[^"\\]|\\.)*+"|`[^`]*+`|[()|]|[^\s()|]+')
_AS_IT_IS = re.compile(
    r"safe(?:HTML|URL|HTMLAttr)|markdownify|chomp|strings\.TrimSpace|trim|\$?\.Page\.RenderString"
)
_SITE_VALUE = re.compile(r"(?:\$?(?:\.Page)?\.Site|site)\.([\w.]+)")
_JOINED = {"eq": "==", "ne": "!=", "and": "and", "or": "or"}
_FILTERS = ("lower", "upper", "title")


class _TooRichError(Exception):
    pass


def _parts(template: str) -> list[tuple[str, str]]:
    """Each text, with the action after it."""
    parts, start, trims = [], 0, False
    for action in _ACTION.finditer(template):
        text = template[start : action.start()]
        text = text.lstrip() if trims else text
        code = action[2].strip()
        parts.append((text.rstrip() if action[1] else text, "" if code[:2] == "/*" else code))
        start, trims = action.end(), bool(action[3])
    return [*parts, (template[start:].lstrip() if trims else template[start:], "")]


def _site_value(word: str, config: Table) -> str:
    name = _SITE_VALUE.fullmatch(word)
    return text_of(dig(config, *name[1].lower().split("."))) if name else ""


def constant_of(template: str, config: Table) -> str | None:
    """What it always prints; None if that depends on the page or the arguments."""
    parts = _parts(template)
    if any(code and not _site_value(code, config) for _, code in parts):
        return None
    return "".join(text + _site_value(code, config) for text, code in parts).strip()


def as_jinja(template: str, config: Table) -> str | None:
    """None unless it only prints, and chooses by, its arguments and inner text."""
    jinja: list[str] = []
    dots = [""]  # what "." is in each open block
    try:
        for text, code in _parts(template):
            jinja += [jinja_text(text), _statement(code, dots, config) if code else ""]
    except (_TooRichError, IndexError, RecursionError):
        return None
    text = "".join(jinja).strip() + "\n"
    if re.search("<pre|<code|<textarea|mermaid", text):
        text = text.replace("{{ inner }}", "{{ inner_text }}")
    return text if len(dots) == 1 else None


def _statement(code: str, dots: list[str], config: Table) -> str:
    words = _WORD.findall(code)
    if words == ["end"]:
        dots.pop()
        return "{% endif %}"
    if words == ["else"]:
        dots[-1] = dots[-2]
        return "{% else %}"
    opening = "if"
    if words[0] == "else":
        dots.pop()
        opening, words = "elif", words[1:]
    if words[0] in ("if", "with"):
        value = _pipeline(words[1:], dots[-1], config)
        dots.append(value if words[0] == "with" else dots[-1])
        return f"{{% {opening} {value} %}}"
    if words[1:2] in ([":="], ["="]):
        name = _operand(words[0], "", config)
        return f"{{% set {name} = {_pipeline(words[2:], dots[-1], config)} %}}"
    return f"{{{{ {_pipeline(words, dots[-1], config)} }}}}"


def _pipeline(words: list[str], dot: str, config: Table) -> str:
    """Takes its words off the list, up to a closing bracket."""
    piped: list[str] = []
    while True:
        name, operands = "", []
        while words and words[0] not in ("|", ")"):
            word = words.pop(0)
            if word == "(":
                operands.append(_pipeline(words, dot, config))
            elif operand := _operand(word, dot, config):
                operands.append(operand)
            elif name or operands:
                raise _TooRichError
            else:
                name = word
        piped = [_call(name, operands + piped, dot)]
        if not words or words.pop(0) == ")":
            return piped[0]


def _operand(word: str, dot: str, config: Table) -> str:
    if word[0] in '"`':
        return word if word[0] == '"' else json.dumps(word[1:-1], ensure_ascii=False)
    if re.fullmatch(r"\$\w+", word, re.ASCII):
        return f"{word[1:]}_"  # which no word of Jinja's ends in
    if value := _site_value(word, config):
        return json.dumps(value, ensure_ascii=False)
    if word.startswith(".") and dot:
        return dot if word == "." else ""
    known = {".Inner": "inner", ".InnerDeindent": "inner", ".Params": "args"}
    known[".IsNamedParams"] = "(0 not in args)"
    return word if re.fullmatch("0|[1-9][0-9]*", word) else known.get(word.removeprefix("$"), "")


def _call(name: str, operands: list[str], dot: str) -> str:
    if (name == "$.Get" or (name == ".Get" and not dot)) and len(operands) == 1:
        return f'args.get({operands[0]}, "")'
    if name in ("index", "isset") and operands[0] == "args":
        return f'args.get({operands[1]}, "")'
    if name in _JOINED and (len(operands) == 2 or name in ("and", "or")):
        return f"({f' {_JOINED[name]} '.join(operands)})"
    if name == "default":
        return f"({operands[1]} or {operands[0]})"
    if name == "not":
        return f"(not {operands[0]})"
    if name.endswith(("markdownify", ".RenderString")) and operands[-1] != "inner":
        return f"markdown({operands[-1]})"
    if name in _FILTERS:
        return f"({operands[0]} | {name})"
    if (not name and len(operands) == 1) or _AS_IT_IS.fullmatch(name):
        return operands[0] if name == "trim" else operands[-1]
    raise _TooRichError
