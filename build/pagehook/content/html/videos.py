"""Videos at YouTube and Vimeo, known by any of their addresses."""

import re
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode

_URL = r"(?is)(?:https?:)?//(?:(?:www|m|music|player|cdn)\.)?([\w.-]++)(/[^?&#]*+)[?&]?(.*)"
_YOUTUBE_HOSTS = ("youtube.com", "youtube-nocookie.com", "youtu.be")
_YOUTUBE_PATH = r"/(?:(?:embed|v|e|shorts|live)/([^/]*+)/?|(?:watch|playlist|embed)/?)"
_VIMEO_PATH = (
    r"(?a)(?:/video|/channels/[\w-]++|/(?:groups|showcase|album)/[\w-]++/videos?)?"
    r"/(\d++)(?:/([0-9a-f]++))?/?"
)
_NAME = r"(?a)[\w%-]{1,64}"
_TIME = r"(?a)(?:(\d{1,3})h)?(?:(\d{1,5})m)?(?:(\d{1,7})(?:\.\d++)?s?)?"


class Video(NamedTuple):
    provider: str
    url: str  # its page there, which keeps all that is needed to make `player` again
    player: str  # it starts at once, since the reader has already clicked


def video_at(url: str) -> Video | None:
    """Both addresses are made anew from checked parts, so nothing else gets into a frame."""
    if not (parts := re.fullmatch(_URL, url.strip())):
        return None
    host, path = parts[1].lower(), parts[2]
    given = dict(parse_qsl(re.sub(r"&amp;|[#?]", "&", parts[3])))
    if host in _YOUTUBE_HOSTS:
        found = re.fullmatch(_YOUTUBE_PATH, f"/v{path}" if host == "youtu.be" else path)
        return _youtube(found[1] or given.get("v", ""), given) if found else None
    if host == "vimeo.com" and (found := re.fullmatch(_VIMEO_PATH, path)):
        return _vimeo(found[1], _name(found[2] or given.get("h", "")), given)
    if host == "embedly.com" and "embedly" not in given.get("src", "embedly").lower():
        return video_at(given["src"])  # Medium's frames
    return None


def _youtube(name: str, given: dict[str, str]) -> Video | None:
    playlist, site = _name(given.get("list", "")), "https://www.youtube.com"
    if name == "live_stream" and (channel := _name(given.get("channel", ""))):
        options, page = {"channel": channel}, f"{site}/embed/live_stream?"
    elif name in ("", "videoseries") and playlist:
        name, options, page = "videoseries", {"list": playlist}, f"{site}/playlist?"
    elif _name(name) and name not in ("videoseries", "live_stream"):
        options, page = {"list": playlist}, f"{site}/watch?v={name}&"
    else:
        return None
    start = _seconds(given.get("start") or given.get("t", ""))
    rest = {"end": _seconds(given.get("end", ""))} | _switches(given, "mute")
    looped = name if rest["loop"] and not playlist else ""  # it loops only a list
    query = _query(options | {"start": start} | rest | {"playlist": looped, "autoplay": "1"})
    return Video(
        "YouTube",
        (page + _query(options | {"t": start} | rest)).removesuffix("&"),
        f"https://www.youtube-nocookie.com/embed/{name}?{query}",
    )


def _vimeo(number: str, secret: str, given: dict[str, str]) -> Video:
    """An unlisted video plays only with its secret."""
    options = _switches(given, "muted")
    start = f"#t={seconds}s" if (seconds := _seconds(given.get("t", ""))) else ""
    page = f"https://vimeo.com/{number}/{secret}".rstrip("/")
    query = _query({"h": secret} | options | {"dnt": "1", "autoplay": "1"})
    return Video(
        "Vimeo",
        f"{page}?{_query(options)}".rstrip("?") + start,
        f"https://player.vimeo.com/video/{number}?{query}{start}",
    )


def _name(text: str) -> str:
    return text if re.fullmatch(_NAME, text) else ""


def _seconds(time: str) -> str:
    """Of a time such as 90, 90s or 1m30s; "" for none."""
    found = re.fullmatch(_TIME, time)
    hours, minutes, seconds = map(int, found.groups("0")) if found else (0, 0, 0)
    return str(hours * 3600 + minutes * 60 + seconds or "")


def _switches(given: dict[str, str], mute: str) -> dict[str, str]:
    on, off = ("1", "true"), ("0", "false")
    return {
        mute: "1" if given.get("mute", given.get("muted")) in on else "",
        "controls": "0" if given.get("controls") in off else "",
        "loop": "1" if given.get("loop") in on else "",
    }


def _query(options: dict[str, str]) -> str:
    return urlencode({name: value for name, value in options.items() if value})
