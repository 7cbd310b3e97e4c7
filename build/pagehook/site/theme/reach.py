"""Which settings and static files any page may depend on. The others change only their claims."""

import re

import msgspec

from pagehook.project.settings import Settings
from pagehook.site.theme.settings import images_in, static_name

_NOT_PLANNED = frozenset(
    (
        *("adopt", "review", "history", "cover_origins", "senders", "profile"),
        *("desk_url", "backup", "notify", "notify_published", "silence_days"),
        "redirects",  # a build that looks at the settings claims them anew
    )
)
_ASSET = re.compile(r"""\basset\b(?:\(\s*+["']([^"'\\\r\n]++)["']\s*+\))?""")


def planned_settings(settings: Settings) -> dict[str, object]:
    values = msgspec.structs.asdict(settings)
    return {name: value for name, value in values.items() if name not in _NOT_PLANNED}


def named_assets(
    settings: Settings, templates: dict[str, bytes], assets: dict[str, str]
) -> dict[str, str]:
    """All of them, if a template computes a name."""
    texts = (text.decode(errors="replace") for text in templates.values() if b"asset" in text)
    names = {name for text in texts for name in _ASSET.findall(text)}
    if "" in names:
        return assets
    names.update(map(static_name, images_in(settings)))
    return {name: address for name, address in assets.items() if name in names}
