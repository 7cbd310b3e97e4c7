"""Any static host: stub pages, and the part of `_redirects` that its readers agree on."""

from pagehook.content.settings import Settings
from pagehook.hosts.rules import NOTICE, Host, Rule, lines


def plain_source(settings: Settings, rule: Rule) -> str | None:
    """The rule's encoded path; None if `_redirects` would read it as a pattern."""
    source = settings.href(rule.address)
    return None if "*" in source else source


def plain_location(rule: Rule) -> str:
    """`:name` in a target is a placeholder, and nothing but encoding escapes it."""
    scheme, separator, rest = rule.location.partition("://")
    host, slash, path = rest.partition("/")
    if rule.location.startswith("/"):
        return rule.location.replace(":", "%3A")
    return scheme + separator + host + slash + path.replace(":", "%3A")


def _redirects(settings: Settings, rules: list[Rule]) -> str:
    return lines(
        NOTICE,
        (
            f"{source} {plain_location(rule)} 301"
            for rule in rules
            if rule.location and not rule.shadowed and (source := plain_source(settings, rule))
        ),
    )


HOST = Host({"_redirects": _redirects})
