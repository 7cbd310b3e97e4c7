"""Preparing imported HTML for nh3, so that it keeps its meaning. Safety never rests on this."""

import re
from collections.abc import Callable

from pagehook.content.html import cards, formulas, lists, media, office, paragraphs, styles
from pagehook.content.html.allowed import CLASSES, DROPPED_WHOLE, TAGS
from pagehook.content.html.code_languages import hand_language_down, name_language
from pagehook.content.html.signs import BLOCKS
from pagehook.content.html.strays import with_strays_as_text
from pagehook.content.html.styles import Style
from pagehook.content.html.tree import GAP, Element, flatten, parse, serialise
from pagehook.content.html.wordpress import expand_shortcodes

_BLOCKS = "address article aside center dialog fieldset footer form header hgroup legend main nav"
# nh3 would glue the words of neighbouring blocks together when it strips their tags.
_RENAMED = {
    **dict.fromkeys(_BLOCKS.split(), "div"),
    **dict.fromkeys(("font", "big", "nobr", "blink", "data", "rb", "rtc"), "span"),
    **dict.fromkeys(("xmp", "listing", "plaintext"), "pre"),
    **dict.fromkeys(("menu", "dir"), "ul"),
    "h1": "h2",
    "strike": "s",
    "tt": "code",
    "acronym": "abbr",
    "mlabeledtr": "mtr",
}
_UNSEEN = frozenset(("meta", "base", "title", "xml", "param", "annotation", "annotation-xml"))
_CONTROLS = frozenset(("button", "textarea", "option", "output", "marquee", "meter", "progress"))
_MEDIA: dict[str, Callable[[Element, Style], None]] = {
    "img": media.mend_image,
    "picture": media.mend_picture,
    **dict.fromkeys(("video", "audio", "source"), media.mend_player),
}
_RIGHT_WHEN_BARE = TAGS - {*_MEDIA, "input", "span"}  # without attributes, these need no repair
# The emphasis that an element gives its text, or has no use for.
_IMPLIED_MARKS = {
    **{tag: frozenset((tag,)) for tag in ("strong", "em", "u", "s", "sup", "sub", "code")},
    **dict.fromkeys(("b", "th", "h2", "h3", "h4", "h5", "h6"), frozenset(("strong",))),
    **dict.fromkeys(("a", "ins"), frozenset(("u",))),
    **dict.fromkeys(("pre", "math"), frozenset(("strong", "em", "u", "s", "sup", "sub", "code"))),
    "i": frozenset(("em",)),
    "del": frozenset(("s",)),
}
_KEPT_CLASS = re.compile(CLASSES)
_NO_STYLE: Style = {}
_NO_SHEET = styles.StyleSheet([])
_BLOCK_TAG = rf"</?(?:{'|'.join(sorted(BLOCKS))})\b[^<>]*+>"
_NEEDLESS_GAP = re.compile(
    rf"(^|[ \n(]|{_BLOCK_TAG}){GAP}++|(?<!{GAP}){GAP}++(?=$|[ \n.,;:!?)]|{_BLOCK_TAG})"
)


def _with_gaps_settled(html: str) -> str:
    if GAP not in html:
        return html
    return re.sub(f"{GAP}+", " ", _NEEDLESS_GAP.sub(r"\1", html))


class Repair:
    """`losses` names what a reader would miss, apart from what nh3 is still to remove.

    HTML that was `rendered` from Markdown has its paragraphs, however little of it there is.
    """

    def __init__(self, html: str, *, rendered: bool = False) -> None:
        self.losses: set[str] = set()
        html = expand_shortcodes(cards.public_part(html, self.losses), self.losses)
        html = with_strays_as_text(formulas.without_prefixes(office.with_bullets_marked(html)))
        root = parse(html)
        self._is_export = office.is_export(html)
        self._has_code = "<pre" in html or "<PRE" in html
        self._has_vml_fallbacks = "v:shapes" in html
        self._images: list[Element] = []
        self._tags: set[str] = set()
        self._sheet = _NO_SHEET
        if "<style" in html or "<STYLE" in html:
            self._sheet = styles.StyleSheet([e for e in root.elements() if e.tag == "style"])
        self._mend_all(root)
        if "noscript" in self._tags:
            media.show_twins_once(root)
        self._remove_lost_images()
        elements = flatten(root)
        if "script" in self._tags:
            formulas.show_sources(elements)
        lists.nest_lists(elements)
        if not rendered:
            paragraphs.restore_paragraphs(html, root, elements)
        paragraphs.remove_spacing(elements, is_export=self._is_export)
        paragraphs.link_embeds(root)
        self.html = _with_gaps_settled(serialise(root))

    def _mend_all(self, root: Element) -> None:
        """From the outside in, since a rule for a card looks for the classes of its parts."""
        nothing = frozenset[str]()
        right_when_bare = nothing if self._is_export else _RIGHT_WHEN_BARE
        pending = [(root, nothing, nothing)]
        while pending:
            parent, marks, implied = pending.pop()
            for index, node in enumerate(parent.children):
                if isinstance(node, str):
                    if marks and node.strip():
                        parent.children[index] = styles.marked(node, marks - implied)
                    continue
                inner = marks
                if node.attrs or node.tag not in right_when_bare:
                    if style := self._mend(node, parent, in_code="code" in implied):
                        inner = styles.marks_of(node, style, marks)
                    if node.tag == "span" and not node.attrs:
                        node.unwrap()
                children = node.children
                if not inner and len(children) == 1 and isinstance(children[0], str):
                    continue
                if children and node.tag not in DROPPED_WHOLE:
                    own = _IMPLIED_MARKS.get(node.tag)
                    pending.append((node, inner, implied | own if own else implied))

    def _mend(self, element: Element, parent: Element, *, in_code: bool) -> Style:
        style = _NO_STYLE
        if element.attrs or self._is_export:
            classes = element.classes()
            style = self._sheet.style_of(element, classes)
            self._mend_by_class(element, parent, classes, style)
        if element.tag:
            self._tags.add(element.tag)
            self._mend_by_tag(element, style)
        if attrs := element.attrs:
            if element.tag in ("div", "section", "figure"):
                media.show_background(element, style)
                if self._has_code:
                    hand_language_down(element)
            if style or "align" in attrs or "style" in attrs:
                styles.keep_layout(element, style)
            if style.get("display") in ("block", "flex") and element.tag == "span" and not in_code:
                element.children = [GAP, *element.children, GAP]
            if element.tag == "span" and not _KEPT_CLASS.search(attrs.get("class", "")):
                attrs.pop("class", None)
        return style

    def _mend_by_class(
        self, element: Element, parent: Element, classes: list[str], style: Style
    ) -> None:
        is_hidden = styles.is_hidden(element, classes, style)
        if not formulas.WRAPPERS.isdisjoint(classes):
            formulas.show_once(element, self.losses)
        if not cards.SIGN_UP_FORMS.isdisjoint(classes):
            self._lose(element, "<form>")
        elif self._is_export and office.is_remark(element, classes, style):
            self._lose(element, "a reviewer's comments or deletions")
        else:
            for name in classes:
                if element.tag and (rule := cards.RULES.get(name)):
                    rule(element, parent)
        if is_hidden:
            self._lose(element, "hidden text" if element.has_words() else "")
        elif self._is_export and element.tag == "p":
            office.mend_paragraph(element, classes)
            lists.word_item(element, style.get("mso-list", ""))
        if element.attrs.get("id", "").startswith("docs-internal-guid"):
            del element.attrs["id"]

    def _mend_by_tag(self, element: Element, style: Style) -> None:
        tag, attrs = element.tag, element.attrs
        if tag in _MEDIA:
            _MEDIA[tag](element, style)
            if tag == "img":
                self._images.append(element)
        elif tag == "a":
            if "name" in attrs:
                attrs.setdefault("id", attrs.pop("name"))
            if "href" in attrs:
                attrs["href"] = office.direct(attrs["href"])
        elif tag in ("pre", "code"):
            if attrs:
                name_language(element)
        elif tag == "input":
            if attrs.get("type", "").lower() == "checkbox":
                attrs["type"] = "checkbox"
            else:
                self.losses.add("<input>")
                element.replace(GAP)
        elif tag not in TAGS:
            self._mend_foreign(element)
        elif "mathvariant" in attrs:
            formulas.spell_out_variant(element)

    def _mend_foreign(self, element: Element) -> None:
        """An element that the allow-list does not have."""
        tag, attrs = element.tag, element.attrs
        if tag == "dialog" and "open" not in attrs:
            self._lose(element, "hidden text")
        elif tag in _RENAMED:
            element.tag = _RENAMED[tag]
            if tag == "center":
                attrs["align"] = "center"
            elif tag == "form":
                self.losses.add("<form>")
        elif tag in ("iframe", "embed", "object", *media.LITE_PLAYERS):
            if not media.link_to_embed(element):
                self.losses.add(f"<{tag}>")
            element.children = [GAP, *element.children, GAP]
        elif tag == "mjx-container":
            formulas.show_once(element, self.losses)
        elif tag == "mfenced":
            formulas.spell_out_fences(element)
        elif (
            tag in _UNSEEN
            or (tag == "svg" and attrs.get("aria-hidden") == "true")
            or (tag in ("style", "link") and self._is_export)
        ):
            element.remove()
        elif tag == "v:imagedata" and not self._has_vml_fallbacks:
            element.replace(Element("img", {"src": attrs.get("src", "")}, []), *element.children)
        elif re.fullmatch(r"[a-z]\w*:\w+", tag):  # Word's own, such as <o:p>
            element.unwrap()
        elif tag in _CONTROLS or "-" in tag:
            self.losses.add(f"<{tag}>")
            if element.find(*BLOCKS):
                element.tag = "div"
            else:
                element.replace(GAP, *element.children, GAP)

    def _lose(self, element: Element, loss: str) -> None:
        element.remove()
        if loss:
            self.losses.add(loss)

    def _remove_lost_images(self) -> None:
        """Such as those that Word leaves on its writer's disk."""
        for image in self._images:
            if image.tag and re.match("$|data:image/svg", image.attrs["src"]):
                self._lose(image, "<img>")
