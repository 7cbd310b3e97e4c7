"""A value of a typed path, such as one company in /interviews/{company}."""

import msgspec

from pagehook.content.addresses import address_of, clean_path
from pagehook.content.article import Camel, ContentType
from pagehook.content.digests import safe_name


class Fact(Camel):
    text: str = ""
    source: str = ""
    last_verified: str = ""


class Value(Camel):
    value: str = ""
    name: str = ""
    aliases: list[str] = []
    url: str = ""
    same_as: list[str] = []
    description: str = ""
    facts: list[Fact] = []


class TypedPath(Camel):
    path: str
    type: ContentType = msgspec.field(default_factory=ContentType)
    part: str = ""
    value: Value | str = ""

    def __post_init__(self) -> None:
        self.path = clean_path(self.path)

    @property
    def address(self) -> str:
        return address_of(self.path)

    @property
    def file(self) -> str:
        return f"paths/{safe_name(self.path)}.json"

    def details(self) -> Value:
        return self.value if isinstance(self.value, Value) else Value(self.value)
