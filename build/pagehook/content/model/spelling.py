"""Keys and switches, as people type them."""

import re
from functools import lru_cache

_SWITCHES = dict.fromkeys(("true", "yes", "on", "y", "1"), True) | dict.fromkeys(
    ("false", "no", "off", "n", "0"), False
)
# Words in their own right, though one letter away from a name that we look for.
_ORDINARY = frozenset(
    {"craft", "graft", "kraft", "raft", "drift", "primate", "ridden", "enlisted", "heedless"}
    | {"publisher", "publishes", "manager", "manages", "stats", "states", "statue"}
)


@lru_cache(maxsize=1024)
def plain_name(key: str) -> str:
    return re.sub(r"[\s_\u200b\ufeff-]", "", key.lower())


def switch_of(value: object) -> bool | None:
    return _SWITCHES.get(str(value).strip().lower()) if isinstance(value, str | int) else None


def slip_of(typed: str, names: tuple[str, ...]) -> str:
    """The name that was probably meant; "" if there is none."""
    close = (name for name in names if name[0] in typed[:2] or name[1] in typed[:3])
    return next((name for name in close if _is_slip(typed, name)), "")


def _is_slip(typed: str, name: str) -> bool:
    """One letter too many, too few or wrong, or two that changed places."""
    if typed == name or abs(len(typed) - len(name)) > 1 or typed in _ORDINARY:
        return False
    agreed = next((at for at, char in enumerate(name) if char != typed[at : at + 1]), len(name))
    typed, name = typed[agreed:], name[agreed:]
    swapped = typed[:2][::-1] + typed[2:]
    return name in (typed[1:], swapped) or name[1:] in (typed, typed[1:])
