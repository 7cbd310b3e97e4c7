"""The many ways in which HTML names the language of its code, as the one that is kept."""

import re

from pagehook.content.html.tree import Element

_NAME = r"[\w+#.-]+"
_IN_CLASS = re.compile(
    r"(?:^|\s)(?:brush: ?|lang(?:uage)?[-:]|highlight-(?:source-|text-)?|(?<=sourceCode )"
    rf"|(?<=src )src-)(?!highlight|wrap|container)({_NAME})"
)
_ATTRIBUTES = (
    *("data-lang", "data-language", "data-code-language", "data-code-block-lang"),
    *("data-enlighter-language", "language"),
)
_WRAPPER_DEPTH = 9  # line numbers put the code in a table
# A bare class may mean anything, and `lang` is meant for human languages: cs is Czech.
_WELL_KNOWN = frozenset(
    "apache bash c c# c++ clojure console cpp csharp css dart diff docker dockerfile elixir erlang "  # noqa: SIM905
    "go golang graphql groovy haskell html http ini java javascript js json jsx julia kotlin latex "
    "lisp lua makefile markdown matlab md nginx objc ocaml perl php powershell py python r rb ruby "
    "rust sass scala scheme scss sh shell sql swift toml ts tsx typescript xml yaml yml zsh".split()
)


def name_language(element: Element) -> None:
    """Of a `pre` or a `code`."""
    lang = element.attrs.get("lang", "").lower()
    if lang in _WELL_KNOWN or re.fullmatch(r"\w{4,}", lang):
        del element.attrs["lang"]
    else:
        lang = ""
    bare = (name for name in map(str.lower, element.classes()) if name in _WELL_KNOWN)
    if name := _named_by(element) or lang or next(bare, ""):
        element.add_class(f"language-{name}")


def hand_language_down(wrapper: Element) -> None:
    """Jekyll, Sphinx and GitHub name it on an element around the `pre`."""
    if not (name := _named_by(wrapper)):
        return
    inside, level = list[Element](), [wrapper]
    for _ in range(_WRAPPER_DEPTH):
        nodes = (node for element in level if element.tag != "pre" for node in element.children)
        inside += (level := [node for node in nodes if isinstance(node, Element)])
    if any(element.tag == "p" for element in inside):
        return  # it is the language of a text, such as "cs"
    for block in (element for element in inside if element.tag == "pre"):
        name_language(block)
        if "language-" not in block.attrs.get("class", ""):
            block.add_class(f"language-{name}")


def _named_by(element: Element) -> str:
    attrs = element.attrs
    if found := _IN_CLASS.search(attrs.get("class", "")):
        return found[1]
    names = (attrs[name].strip() for name in _ATTRIBUTES if name in attrs)
    return next((name for name in names if re.fullmatch(_NAME, name)), "")
