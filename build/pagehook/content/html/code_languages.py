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
    if name := _named_by(wrapper):
        blocks = [element for element in wrapper.elements() if element.tag == "pre"]
        for block in blocks if len(blocks) <= 2 else ():  # the first may hold line numbers
            name_language(block)
            if "language-" not in block.attrs.get("class", ""):
                block.add_class(f"language-{name}")


def _named_by(element: Element) -> str:
    attrs = element.attrs
    if found := _IN_CLASS.search(attrs.get("class", "")):
        return found[1]
    names = (attrs[name].strip() for name in _ATTRIBUTES if name in attrs)
    return next((name for name in names if re.fullmatch(_NAME, name)), "")
