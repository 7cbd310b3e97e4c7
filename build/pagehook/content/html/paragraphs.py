"""Paragraphs and line breaks that are written as newlines, which is how WordPress stores them."""

import re
from collections.abc import Iterator
from html import unescape
from itertools import groupby, islice

from pagehook.content.html.media import link_or_video
from pagehook.content.html.signs import BLOCKS, opens_with_loose_text
from pagehook.content.html.tree import Element, Node, is_space
from pagehook.project import limits
from pagehook.project.problems import ContentError

_BLANK_LINE = re.compile(r"\n[ \t]*+\n[ \t\n]*+")
_PARTED_WORDS = re.compile(r"\S[ \t]*+\n[ \t]*+\n++\S")
_URL = re.compile(r"\s*+(https?://\S++)\s*+")
_REPEATED = ("href", "class", "style", "lang", "dir")
_SPACE = " \t\n"
_AS_TYPED = frozenset("pre code script style svg math textarea select video audio".split())  # noqa: SIM905
_HOLD_PARAGRAPHS = frozenset("blockquote div section li dd td th details figcaption".split())  # noqa: SIM905
_NEVER_RUN_ON = frozenset("h2 h3 h4 h5 h6 ul ol blockquote table pre figure hr".split())  # noqa: SIM905
_MERE_FORMATTING = frozenset("br span b strong i em u s sup sub code".split())  # noqa: SIM905


def _is_block(node: Node) -> bool:
    if isinstance(node, str):
        return False
    return node.tag in BLOCKS or any(map(_is_block, node.children))


def _runs(parent: Element) -> Iterator[tuple[bool, list[Node]]]:
    return ((is_block, list(run)) for is_block, run in groupby(parent.children, _is_block))


def _shown(run: list[Node]) -> str:
    """The text of a run, with a mark for each thing in it that is no text."""
    return "".join(
        node if isinstance(node, str) else _shown(node.children) if _is_text(node) else "*"
        for node in run
        if isinstance(node, str) or node.tag not in ("script", "style", "link", "br")
    )


def _is_text(element: Element) -> bool:
    return element.tag not in _AS_TYPED and element.tag != "img"


def restore_paragraphs(html: str, root: Element, elements: list[Element]) -> None:
    """In HTML that has its own paragraphs, Markdown's included, a newline is only a space."""
    if "\n" not in html.strip() or "<body" in html:  # a whole page reads as a browser shows it
        return
    own = sum(element.tag == "p" for element in elements)
    has_plain_paragraphs = "<p>" in html
    loose, is_classic, previous = 0, False, ""
    for is_block, run in _runs(root):
        if is_block:
            previous = getattr(run[-1], "tag", "")
        elif (text := _shown(run)).strip():
            loose += len(_BLANK_LINE.split(text.strip()))
            is_classic = (
                is_classic
                or _BLANK_LINE.search(text) is not None
                or (not previous and opens_with_loose_text(html))
                or (previous in _NEVER_RUN_ON and not has_plain_paragraphs)
            )
    if is_classic or (not own and _has_parted_words(root)):
        if html.count("\n") > limits.HTML_TAGS:
            raise ContentError(f"the text has over {limits.HTML_TAGS:,} lines")
        _part(root, always=True, deep=loose > own or not own)


def _has_parted_words(parent: Element) -> bool:
    for is_block, run in _runs(parent):
        if not is_block and _PARTED_WORDS.search(_shown(run)):
            return True
        for node in run if is_block else ():
            if isinstance(node, Element) and _is_text(node) and _has_parted_words(node):
                return True
    return False


def _part(parent: Element, *, always: bool, deep: bool) -> None:
    children: list[Node] = []
    for is_block, run in _runs(parent):
        if is_block:
            for block in run if deep else ():
                if isinstance(block, Element) and _is_text(block):
                    _part(block, always=block.tag == "blockquote", deep=True)
        elif always or parent.tag in _HOLD_PARAGRAPHS or parent.tag == "p":
            pieces = [piece for piece in _pieces(run) if not _is_blank(piece)]
            for piece in pieces:
                _break_lines(piece, even_indented=not parent.tag)
            if always or len(pieces) > 1:
                look = _look(parent) if parent.tag == "p" else {}
                run = [_paragraph(piece, dict(look)) for piece in pieces]
                if parent.tag == "p":
                    parent.tag = "div"
            elif pieces:
                run = pieces[0]
        children += run
    parent.children = children


def _look(element: Element) -> dict[str, str]:
    """The attributes to repeat on each piece of it. A long one would multiply the text's size."""
    attrs = element.attrs
    return {name: attrs[name] for name in _REPEATED if len(attrs.get(name, "")) in range(1, 300)}


def _paragraph(nodes: list[Node], attrs: dict[str, str]) -> Element:
    """The newline after it keeps the words apart for whatever reads only the text."""
    return Element("", {}, [Element("p" if _shown(nodes).strip() else "", attrs, nodes), "\n"])


def _pieces(run: list[Node], depth: int = 4) -> list[list[Node]]:
    """A run, cut at its blank lines. Emphasis that spans one goes on in the next piece."""
    pieces: list[list[Node]] = [[]]
    for node in run:
        parts: list[Node] = [node]
        if isinstance(node, str):
            parts = [*_BLANK_LINE.split(node)]
        elif depth and _is_text(node) and len(inner := _pieces(node.children, depth - 1)) > 1:
            parts = [
                "" if _is_blank(piece) else Element(node.tag, _look(node), piece) for piece in inner
            ]
            if first := next((part for part in parts if isinstance(part, Element)), None):
                first.attrs = node.attrs
        pieces[-1].append(parts[0])
        pieces += [[part] for part in parts[1:]]
    return pieces


def _is_blank(piece: list[Node]) -> bool:
    return all(map(is_space, piece))


def _break_lines(piece: list[Node], *, even_indented: bool) -> None:
    """A newline between two things that are shown becomes a `br`, unless one is there."""
    holder = Element("", {}, piece)
    in_line = False  # something is shown since the last break
    due: Element | None = None  # where a break goes, if more follows
    pending: list[Node] = [holder]
    while pending:
        node = pending.pop()
        if isinstance(node, Element) and node.tag == "br":
            in_line, due = False, None
        elif isinstance(node, Element) and node.tag == "newline":
            node.replace("\n")
            if in_line:
                in_line, due = False, node
        elif isinstance(node, Element) and _is_text(node):
            node.children[:] = _with_newlines_marked(node.children, even_indented)
            pending += node.children[::-1]
        elif _shown([node]).strip(_SPACE):
            if due:
                due.replace(Element("br", {}, []), "\n")
            in_line, due = True, None
    for end, strip in ((0, str.lstrip), (-1, str.rstrip)):
        if isinstance(text := piece[end], str):
            piece[end] = strip(text, _SPACE)


def _with_newlines_marked(nodes: list[Node], even_indented: bool) -> list[Node]:
    """Inside an element, an indented line is how people lay out HTML, and no new line."""
    marked: list[Node] = []
    for node in nodes:
        if isinstance(node, str) and "\n" in node:
            for line in re.split(r"\n" if even_indented else r"\n(?!\t|  )", node):
                marked += [line, Element("newline", {}, [])]
            marked.pop()
        else:
            marked.append(node)
    return marked


def link_embeds(root: Element) -> None:
    """WordPress shows a player for an address on a line of its own."""
    pending = [root]
    while pending:
        nodes = pending.pop().children
        for index, node in enumerate(nodes):
            if not isinstance(node, str):
                if node.tag in ("", "p", "div", "figure", "section"):
                    pending.append(node)
            elif url := _URL.fullmatch(node):
                beside = nodes[max(index - 1, 0) : index] + nodes[index + 1 : index + 2]
                if all(map(_ends_line, beside)):
                    nodes[index] = link_or_video(unescape(url[1]))


def _ends_line(node: Node) -> bool:
    if isinstance(node, str):
        return not node
    return node.tag in ("br", "") or node.tag in BLOCKS


def remove_spacing(elements: list[Element], *, is_export: bool) -> None:
    """Word processors make room with empty paragraphs, and with breaks between paragraphs."""
    spacers = ("p", "h2", "h3", "h4", "h5", "h6") if is_export else ("p",)
    for element in elements:
        if element.tag in spacers and (is_export or "id" not in element.attrs):
            may_go = not element.children or _is_empty(element.children[0])
            if may_go and all(map(_is_empty, islice(element.nodes(), 1, None))):
                element.remove()
    for element in elements if any(element.tag == "br" for element in elements) else ():
        if element.tag == "div" or element is elements[0]:
            tags = {getattr(node, "tag", "text") for node in element.children if not is_space(node)}
            if "p" in tags and tags - BLOCKS - {""} == {"br"}:
                element.children = [n for n in element.children if getattr(n, "tag", "") != "br"]


def _is_empty(node: Node) -> bool:
    if isinstance(node, str):
        return not node.strip()
    return node.tag in _MERE_FORMATTING and "id" not in node.attrs
