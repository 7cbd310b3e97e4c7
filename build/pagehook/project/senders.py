"""The [senders.NAME] tables of pagehook.toml."""

import re
from typing import Annotated, Literal, get_args

import msgspec

from pagehook.project.addresses import is_web_url
from pagehook.project.problems import ContentError

AUTOPSEO = "autopseo"
SITE = "site"  # as the sender of what people wrote here
_RESERVED = (AUTOPSEO, SITE, "alerts", "alert", "delivery")
FieldName = Literal[
    "id", "path", "slug", "title", "html", "markdown", "description", "date", "updated", "lang",
    "category", "tags", "authors", "cover",
]  # fmt: skip
FIELDS: tuple[str, ...] = get_args(FieldName)


class _AnySender(msgspec.Struct, forbid_unknown_fields=True, kw_only=True, tag_field="kind"):
    type: str = "posts"
    origins: list[str] = []

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)

    def check(self) -> None:
        if not re.search(r"\w", self.type):
            raise ContentError("type should name a content type, such as posts")
        for origin in self.origins:
            _require_url("origins", origin)

    def all_origins(self) -> list[str]:
        """Where its files may be copied from."""
        return self.origins


class JsonSettings(_AnySender, tag="json"):
    auth: Literal["standard-webhooks", "bearer", "hmac-sha256"] = "standard-webhooks"
    header: str = ""
    items: str = "data"
    publish_if: str = "type == 'article.published' || type == 'article.updated'"
    withdraw_if: str = "type == 'article.unpublished'"
    fields: dict[str, str] = {}

    def check(self) -> None:
        import jmespath

        super().check()
        if (self.auth == "hmac-sha256") != bool(re.fullmatch(r"[\w-]+", self.header, re.ASCII)):
            raise ContentError('auth = "hmac-sha256" goes with a header, such as "X-Signature"')
        if unknown := sorted(self.fields.keys() - set(FIELDS)):
            raise ContentError(f"fields has no {unknown[0]!r}; choose from {', '.join(FIELDS)}")
        given = {name: getattr(self, name) for name in ("items", "publish_if", "withdraw_if")}
        for name, expression in (given | self.fields).items():
            try:
                jmespath.compile(expression)
            except ValueError as error:
                reason = " ".join(str(error).split())
                raise ContentError(f"{name} is not valid JMESPath: {reason}") from None


class GhostSettings(_AnySender, tag="ghost"):
    origin: str
    sync_minutes: Annotated[float, msgspec.Meta(ge=0)] = 10

    def check(self) -> None:
        super().check()
        _require_url("origin", self.origin)
        self.origin = self.origin.rstrip("/").removesuffix("/ghost")

    def all_origins(self) -> list[str]:
        return [self.origin, *self.origins]


SenderSettings = JsonSettings | GhostSettings


def _require_url(name: str, url: str) -> None:
    if not is_web_url(url) or re.search("[?#@ ]", url):
        raise ContentError(f"{name} {url!r} should look like https://cms.example.com")


def require_kinds(senders: object) -> None:
    kinds = [kind.__struct_config__.tag for kind in get_args(SenderSettings)]
    for name, table in senders.items() if isinstance(senders, dict) else ():
        if not isinstance(table, dict) or table.get("kind") not in kinds:
            choices = " or ".join(f'kind = "{kind}"' for kind in kinds)
            raise ContentError(f"[senders.{name}] needs {choices}")


def check_senders(senders: dict[str, SenderSettings]) -> None:
    for name, sender in senders.items():
        try:
            if not re.fullmatch("[a-z][a-z0-9_-]{0,39}", name) or name in _RESERVED:
                raise ContentError(
                    "choose a name of lower-case letters, digits and hyphens, "
                    f"other than {', '.join(_RESERVED)}"
                )
            if sum(secret_of(other) == secret_of(name) for other in senders) > 1:
                raise ContentError(f"another sender would have {secret_of(name)} too")
            sender.check()
        except ContentError as error:
            raise ContentError(f"[senders.{name}]: {error}") from None


def secret_of(name: str, what: str = "SECRET") -> str:
    """The name of the variable."""
    return f"PAGEHOOK_{name.upper().replace('-', '_')}_{what}"


def content_key_of(name: str) -> str:
    return secret_of(name, "CONTENT_KEY")


def id_of(sender: str, its_id: str) -> str:
    """Each sender's ids are its own. Those of AutoPSEO, which came first, have no prefix."""
    return f"{sender}:{its_id}"
