"""An S3 website. Its redirects and headers belong to the objects, so `deploy` sets those."""

from urllib.parse import unquote

from pagehook.hosts.rules import HOST_CONFIG, Host, Rule
from pagehook.project.addresses import may_drop_extension
from pagehook.project.documents import Document, encode_document
from pagehook.project.settings import Settings


def bucket_of(settings: Settings) -> str | None:
    """None if the target is no bucket."""
    target = settings.deploy.target
    return target.removeprefix("s3://").partition("/")[0] if target.startswith("s3://") else None


def key_prefix(settings: Settings) -> str:
    """The target's own prefix or, failing that, the site's sub-path."""
    given = settings.deploy.target.removeprefix("s3://").partition("/")[2]
    prefix = (given or unquote(settings.prefix)).strip("/")
    return prefix and f"{prefix}/"


def keys_of(file: str, prefix: str) -> list[str]:
    """S3 never adds `.html`, so a page's key is its address, which its exact name tells."""
    if file == "index.html":
        return [prefix + file, *([prefix[:-1]] if prefix else [])]
    return [prefix + (file.removesuffix(".html") if may_drop_extension(file) else file)]


def files_of(key: str, prefix: str) -> list[str]:
    """The files that a key may stand for."""
    name = key.removeprefix(prefix)
    return [file for file in (name, f"{name}.html") if name and keys_of(file, prefix)[0] == key]


def _website(settings: Settings, rules: list[Rule]) -> str:
    config = {
        "IndexDocument": {"Suffix": "index.html"},
        "ErrorDocument": {"Key": f"{key_prefix(settings)}404.html"},
    }
    return encode_document(config).decode()


def _wrote(config: Document) -> bool:
    return config.keys() == {"IndexDocument", "ErrorDocument"} and "404.html" in str(config)


HOST = Host({f"{HOST_CONFIG}s3-website.json": _website}, wrote_json=_wrote)
