"""The page that a `ref`, or a menu's `pageRef`, names."""

import posixpath
import re

from pagehook.admin.importing.hugo.content import HugoNode, HugoTree, key_of


class References:
    def __init__(self, tree: HugoTree, languages: list[str]) -> None:
        self._nodes = tree.nodes
        self._languages = languages
        # A page beats a list of the same name, and what was published beats a draft.
        ranked = sorted(tree.nodes.values(), key=lambda n: (n.was_built, n.kind == "page"))
        self._by_name = {(n.language.key, posixpath.basename(n.key)): n for n in ranked}

    def find(self, origin: HugoNode, path: str, lang: str = "") -> HugoNode | None:
        """From the page's folder, then from the top, then by its name alone."""
        path = re.sub(r"\.(?:md|markdown|html?|adoc|org|rst|rmd|rmarkdown)$", "", key_of(path))
        stem, suffix = posixpath.splitext(path)
        if suffix[1:] in self._languages:
            path, lang = stem, lang or suffix[1:]
        path = re.sub(r"(^|/)_?index$", r"\1", path.replace("\\", "/"))
        folders = [origin.key] if origin.is_bundle or origin.kind != "page" else []
        folders += [posixpath.dirname(origin.key), "/"]
        keys = [posixpath.normpath(posixpath.join(f or "/", path)).rstrip("/") for f in folders]
        for language in dict.fromkeys((lang.lower() or origin.language.key, self._languages[0])):
            found = [self._nodes.get((language, key)) for key in keys]
            found.append(self._by_name.get((language, path.strip("/"))))
            if node := next(filter(None, found), None):
                return node
        return None
