"""Paths as they are delivered, and the addresses and files they become.

A *path* is decoded, in NFC, and has a leading slash and no trailing one; the home page is "".
An *address* is a path that every host and disk can serve. That of a page is *spelt* with an ending:
none, a slash or `.html`. Without it, it is *bare*. This module alone knows the spellings.
"""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote, unquote

from pagehook.project import limits
from pagehook.project.problems import ContentError
from pagehook.system.digests import digest

SEGMENT_BYTES = 250  # leaves room for ".html" in a 255-byte file name
ENDINGS = {"plain": "", "slash": "/", "html": ".html"}  # of each `url_style`
SPELLINGS = ("", "/", ".html", "/index.html")  # the endings with which a page may be asked for
ERROR_PAGE = "/404.html"  # in any folder; no page can have that name
RENAMED = "_ph-"  # begins the name of a folder that a host would not upload under its own

# Nearly every real path matches, and is then its own address and its own URL.
_ORDINARY = re.compile(r"(?:/(?!index(?:/|$)|404(?:/|$))[A-Za-z0-9][A-Za-z0-9_-]{0,99}){1,8}")
_UNRESERVED = re.compile(r"[A-Za-z0-9/._~-]*+")
_WORD = re.compile(r"[^\W_]+")
_WEB_URL = re.compile(r"https?://[^\s/?#\\\x00-\x1f\x7f]+[^\x00-\x1f\x7f]*", re.IGNORECASE)
_PLAIN_URL = re.compile(r"[A-Za-z0-9/:._~?#=&-]*")
_RELATIVE = re.compile(r"(?![/#?]|[A-Za-z][A-Za-z0-9+.-]*:)\S")
_HOST = re.compile(r"(?i:https?:)?//([^/?#]*+)")
# These are slow to compile, and most runs need none of them.
_CONTROL = r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]"
_AWKWARD_CHARACTERS = r"(?:(?![A-Za-z0-9._~-])[\x00-\x7f]|\s)+"
_TOLERATED = r"[,'!+&=@]|(?<=\S) (?=\S)"
_AWKWARD_NAME = r"(?i)^[._~]|\.$|\.(?:html?|xml|txt)$|^(?:index|404)$"
_MAY_BE_MARK = r"[^\x00-\u02ff\w]"  # which \w does not count as part of a word


class LinkParts(NamedTuple):
    host: str  # in lower case; "" unless the link starts with http://, https:// or //
    path: str  # as written: it starts with "/" only in a link to a host or from a site's root
    suffix: str  # the query and fragment


def is_ordinary(link: str) -> bool:
    """Whether it is a clean path, its own bare address and its own URL, with no query."""
    return _ORDINARY.fullmatch(link) is not None


def clean_path(text: str) -> str:
    if _ORDINARY.fullmatch(text):
        return text
    if len(text) > limits.PATH_CHARACTERS:
        raise ContentError(f"the path is longer than {limits.PATH_CHARACTERS} characters")
    try:
        decoded = unquote(text, errors="strict")
    except UnicodeDecodeError:
        decoded = text  # "50%ab" is a percent sign, not an escape
    if re.search(_CONTROL, decoded):
        raise ContentError(f"the path {text!r} holds a control character")
    if not decoded.strip() or "://" in decoded or decoded.startswith("//"):
        raise ContentError(f"the path {text!r} should look like /answers/my-article")
    if ".." in re.split(r"[/\\]", decoded.strip()):
        raise ContentError(f"the path {text!r} leaves the site")
    segments = unicodedata.normalize("NFC", decoded.strip()).split("/")
    path = "".join(f"/{segment}" for segment in segments if segment not in ("", "."))
    if path.count("/") > limits.PATH_SEGMENTS:
        raise ContentError(f"the path has more than {limits.PATH_SEGMENTS} segments")
    if len(address_of(path).encode()) > limits.ADDRESS_BYTES:
        raise ContentError(f"the path needs more than {limits.ADDRESS_BYTES} bytes")
    return path


def address_of(path: str) -> str:
    """Remap the segments of a clean path that some host or disk would trip over."""
    if _ORDINARY.fullmatch(path):
        return path
    return "".join(f"/{_servable(segment)}" for segment in path.split("/")[1:])


def written_address(path: str) -> str:
    """Of a path that a person spelt out with an ending. It is an address that readers already
    have, so it keeps the punctuation that other generators leave in one.
    """
    if _ORDINARY.fullmatch(path):
        return path
    segments = ((each, re.sub(_TOLERATED, "-", each)) for each in path.split("/")[1:])
    return "".join(
        f"/{own if _servable(tame) == tame else _servable(own)}" for own, tame in segments
    )


def _servable(segment: str) -> str:
    awkward = re.search(_AWKWARD_CHARACTERS, segment) or re.search(_AWKWARD_NAME, segment)
    if not awkward and len(segment.encode()) <= SEGMENT_BYTES:
        return segment
    return _marked(re.sub(_AWKWARD_CHARACTERS, "-", segment).replace(".", "-"), segment)


def _marked(readable: str, original: str) -> str:
    """Add a hash, so that two names that read alike once cleaned still differ."""
    short = readable.encode()[:150].decode(errors="ignore").strip("-_~")
    return f"{short}-{digest(original.encode(), 8)}".lstrip("-")


def words_of(text: str) -> str:
    """The letters, marks and digits of any script, in lower case, joined by hyphens."""
    text = unicodedata.normalize("NFC", text.lower())
    if text.replace(" ", "").isalnum():
        return "-".join(text.split())
    if text.isascii() or not re.search(_MAY_BE_MARK, text):
        return "-".join(_WORD.findall(text))
    kept = (char if unicodedata.category(char)[0] in "LMN" else " " for char in text)
    return "-".join("".join(kept).split())


@lru_cache(maxsize=4096)
def slug_of(name: str) -> str:
    """One segment per name. Case and spacing merge names; "C", "C++" and "C#" stay apart."""
    spaced = "-".join(unicodedata.normalize("NFC", name.lower()).split())
    words = words_of(name)
    return _servable(words) if words == spaced else _marked(words, spaced)


def split_ending(written: str) -> tuple[str, str]:
    """A path as a person or a link has it: the path without its ending, and that ending."""
    written = written.strip()
    if written.endswith("/") or f"/{written}".endswith("/index.html"):
        path = written.removesuffix("index.html").rstrip("/")
        return (path, "/") if path else ("/", "")
    if written.endswith(".html") and written.rpartition("/")[2] != ".html":
        return written.removesuffix(".html"), ".html"
    return written, ""


def spelt(address: str, ending: str) -> str:
    return address and address + ending


def bare(address: str) -> str:
    return address.removesuffix("/").removesuffix(".html")


def ending_of(address: str) -> str:
    return address[len(bare(address)) :]


def page_file(address: str) -> str:
    """`/a/b` and `/a/b.html` are in a/b.html, and `/a/b/` is in a/b/index.html."""
    if not address or address[-1] == "/":
        return f"{address[1:]}index.html"
    return address[1:] if address.endswith(".html") else f"{address[1:]}.html"


def page_files(address: str) -> tuple[str, str]:
    """The files that a page may be in, whatever its ending."""
    return page_file(bare(address)), page_file(spelt(bare(address), "/"))


def may_drop_extension(file: str) -> bool:
    """Whether its page may be at `/a/b` as well as at `/a/b.html`."""
    return file.endswith(".html") and not f"/{file}".endswith((ERROR_PAGE, "/index.html"))


def exact_file(address: str) -> str:
    """A name that tells the ending too, as a bucket needs: `/a/b.html` has a/b.html.html."""
    return page_file(address) + (".html" if address.endswith(".html") else "")


def address_of_exact_file(file: str) -> str:
    if f"/{file}".endswith("/index.html"):
        return spelt(f"/{file}".removesuffix("/index.html"), "/")
    return f"/{file}".removesuffix(".html")


def bare_address_of_file(file: str) -> str:
    """Of a page's file or exact file."""
    return bare(address_of_exact_file(file))


def stem_of(path: str) -> str:
    """A requested path without its ending, in any of the spellings."""
    return next(path.removesuffix(e) for e in reversed(SPELLINGS) if path.endswith(e))


def encoded(address: str) -> str:
    # Cloudflare redirects any spelling other than that of JavaScript's encodeURIComponent.
    return address if _UNRESERVED.fullmatch(address) else quote(address, safe="/!*'()")


def served_at(address: str, host: str) -> str:
    """The spelling of an address, or of a file's path, that the host answers without a redirect."""
    if host == "netlify":
        # As part of the file's name, where a final sigma is lowered to another letter.
        return f"{address}.html".lower().removesuffix(".html")
    return as_named(address)


def as_named(path: str) -> str:
    return path.replace(f"/{RENAMED}", "/") if "_" in path else path


def parent_of(path: str) -> str:
    return path.rpartition("/")[0]


def is_under(path: str, folder: str) -> bool:
    return path == folder or path.startswith(f"{folder}/")


def is_web_url(text: str) -> bool:
    return _WEB_URL.fullmatch(text) is not None


def is_linkable(text: str) -> bool:
    return is_web_url(text) or re.fullmatch(r"/(?![/\\])[^\x00-\x1f\x7f]*", text) is not None


def is_relative(link: str) -> bool:
    """Whether it starts from the folder of the page that it is in."""
    return _RELATIVE.match(link) is not None


def split_link(link: str) -> LinkParts:
    """Unlike urlsplit, it never fails, and keeps the query and fragment as they were written."""
    link = link.strip()
    host = _HOST.match(link)
    rest = link[host.end() :] if host else link
    path = rest.partition("#")[0].partition("?")[0]
    return LinkParts(host[1].lower() if host else "", path, rest[len(path) :])


def host_of_link(link: str) -> str:
    return host[1].lower() if (host := _HOST.match(link)) else ""


def encoded_url(url: str) -> str:
    """Encode what a URL may not hold, and leave its structure and escapes alone."""
    if _PLAIN_URL.fullmatch(url):
        return url
    return quote(re.sub("%(?![0-9A-Fa-f]{2})", "%25", url), safe="%/:?#@!&()*+,;=$'")
