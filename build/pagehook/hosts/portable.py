"""Any static host: stub pages, and the part of `_redirects` that its readers agree on."""

from pagehook.hosts.redirects_file import literal_location, source_of
from pagehook.hosts.rules import Host, Rule, config_file
from pagehook.project.settings import Settings


def _redirects(settings: Settings, rules: list[Rule]) -> str:
    return config_file(
        f"{source} {literal_location(rule)} 301"
        for rule in rules
        if rule.kind == "former" and rule.location and not rule.shadowed
        if (source := source_of(settings, rule))
    )


HOST = Host({"_redirects": _redirects}, needs_folder_stubs=True, redirects_spellings=False)
