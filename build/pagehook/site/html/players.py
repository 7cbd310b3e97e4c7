"""Links that stand for videos, as players that load on a click. A feed keeps the links."""

import re
from html import unescape

from pagehook.content.html.allowed import VIDEO_LINK
from pagehook.content.html.videos import video_at
from pagehook.project import limits
from pagehook.site.html.insertion import holder_for, with_outputs
from pagehook.site.renderer import Renderer

_LINK = rf'<a(?=[^<>]* class="{VIDEO_LINK}")[^<>]* href="([^"]*+)"[^<>]*+>([^<]*+)</a>'


def with_players(html: str, renderer: Renderer, lang: str) -> str:
    word, players = holder_for(html), list[str]()

    def held(link: re.Match[str]) -> str:
        if len(players) == limits.PLAYERS or (video := video_at(unescape(link[1]))) is None:
            return link[0]
        title = unescape(link[2]).strip()
        title = "" if video_at(title) else title
        player = renderer.render("video-player.html", lang, video=video, title=title)
        players.append(player.decode().strip())
        return f"{word}{len(players) - 1}e"

    html = re.sub(_LINK, held, html)
    return with_outputs(html, word, players) if players else html
