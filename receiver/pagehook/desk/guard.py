"""What every request must pass: a known host, a session, and for a change, proof of its origin."""

import hmac
from urllib.parse import parse_qsl, urlsplit

from starlette.datastructures import ImmutableMultiDict
from starlette.requests import Request
from starlette.responses import Response

from pagehook.admin.access import SESSION_SECONDS
from pagehook.project import limits
from pagehook.project.folders import Folders
from pagehook.project.loopback import is_this_machine
from pagehook.project.settings import Settings
from pagehook.system.digests import digest

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self' data:; connect-src 'self'; frame-src 'self'; form-action 'self'; "
    "base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}
FORM_BYTES = 4 * limits.FILE_BYTES  # an editor sends an article twice, and its changes
_MOST_FIELDS = 2000


class DeniedError(Exception):
    def __init__(self, status: int, title: str, message: str) -> None:
        super().__init__(message)
        self.status = status
        self.title = title


def require_known_host(request: Request, settings: Settings) -> None:
    host = request.headers.get("host", "").lower()
    named = urlsplit(settings.desk_url)
    # A proxy may pass the name on without its port.
    if not (is_this_machine(host) or (host and host in (named.netloc, named.hostname))):
        message = "The desk does not answer under this name. Set desk_url in pagehook.toml."
        raise DeniedError(400, "Unknown host", message)


def require_own_origin(request: Request, settings: Settings) -> None:
    """Cookies know no ports, so the site's own pages on this machine could post with them."""
    host, origin = request.headers.get("host", ""), request.headers.get("origin")
    ours = (None, settings.desk_url or None, f"http://{host}" if is_this_machine(host) else None)
    if origin not in ours or request.headers.get("sec-fetch-site", "none") not in (
        "same-origin",
        "none",
    ):
        message = "This did not come from the desk's own pages. Behind a proxy, check desk_url."
        raise DeniedError(403, "Not allowed", message)


def csrf_token(session: str) -> str:
    return hmac.new(session.encode(), b"csrf", "sha256").hexdigest()


def require_csrf_token(given: str, session: str) -> None:
    if not hmac.compare_digest(given.encode(errors="replace"), csrf_token(session).encode()):
        message = "This page is from an earlier sign-in. Go back, reload it and try again."
        raise DeniedError(403, "Not allowed", message)


async def form_of(request: Request) -> ImmutableMultiDict[str, str]:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > FORM_BYTES:
            raise DeniedError(413, "Too large", f"A form may have {FORM_BYTES // limits.MIB} MiB.")
    try:
        text = body.decode()
        return ImmutableMultiDict(parse_qsl(text, True, max_num_fields=_MOST_FIELDS))
    except ValueError:
        raise DeniedError(400, "Not a form", "The request is no form of the desk's.") from None


class SessionCookie:
    def __init__(self, folders: Folders) -> None:
        self._name = f"pagehook-desk-{digest(bytes(folders.root), 8)}"  # one for each site

    def _name_for(self, request: Request, settings: Settings) -> str:
        """With this prefix it is Secure, and no neighbouring host can set it."""
        headers = request.headers
        is_proxied = "x-forwarded-for" in headers or not is_this_machine(headers.get("host", ""))
        is_https = (
            headers.get("origin", "").startswith("https:")
            or headers.get("x-forwarded-proto") == "https"
            or (is_proxied and settings.desk_url.startswith("https:"))
        )
        return f"__Host-{self._name}" if is_https else self._name

    def read(self, request: Request, settings: Settings) -> str:
        names = (f"__Host-{self._name}", self._name_for(request, settings))
        return next(filter(None, map(request.cookies.get, names)), "")

    def write(self, request: Request, settings: Settings, response: Response, token: str) -> None:
        """An empty token deletes it."""
        name = self._name_for(request, settings)
        is_secure = name != self._name or f"__Host-{self._name}" in request.cookies
        response.set_cookie(
            f"__Host-{self._name}" if is_secure else name,
            token,
            max_age=SESSION_SECONDS if token else 0,
            secure=is_secure,
            httponly=True,
            samesite="lax",
        )
