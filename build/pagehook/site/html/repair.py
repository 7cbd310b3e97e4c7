"""The step before nh3, for the bodies that need it. It is slow to import."""

from pagehook.content.html.repair import Repair


def rewrite(html: str, *, rendered: bool = False) -> str:
    return Repair(html, rendered=rendered).html
