"""The addresses of the output's files. A deploy needs them, since a/b.html may have one of two."""

from collections.abc import Collection, Iterator, Sequence

from pagehook.hosts.rules import can_stub
from pagehook.project.addresses import (
    address_of_exact_file,
    bare,
    bare_address_of_file,
    clean_path,
    exact_file,
    may_drop_extension,
    page_file,
    spelt,
)
from pagehook.project.settings import Settings
from pagehook.site.disk.output import Output
from pagehook.site.plan.claims import Claim, RedirectRule, Stub
from pagehook.site.plan.former import is_page


class FileAddresses:
    def __init__(self, settings: Settings, former: Sequence[Settings], output: Output) -> None:
        self._settings = settings
        self._output = output
        self._endings = {each.ending for each in (settings, *former)}  # that are or were in use
        self._own: dict[str, str] = {}  # by file
        self._pages: list[str] = []  # the addresses of those that are written
        self._stubs: set[str] = set()  # their addresses
        self._copies: list[str] = []  # the addresses of the owner's own HTML files

    def note(self, file: str, claim: Claim, *, is_written: bool) -> None:
        if not may_drop_extension(file) and not is_page(claim):
            return
        self._own[file] = claim.address
        if isinstance(claim, Stub):
            self._stubs.add(claim.address)
        elif is_written and claim.address:
            (self._pages if is_page(claim) else self._copies).append(claim.address)

    def note_last_good(self, file: str) -> None:
        """Nothing claims it, so only the page itself can tell."""
        if may_drop_extension(file):
            is_named = f'"{self._settings.url(f"/{file}")}"'.encode() in self._output.read(file)
            self._own[file] = f"/{file}" if is_named else address_of_exact_file(file)

    def exact_name(self, file: str) -> str:
        return exact_file(f"/{file}") if self._own.get(file, "").endswith(".html") else file

    def cached_at(self, file: str) -> list[str]:
        """Where a CDN may have a file, or a redirect to it. It may be named exactly."""
        stem = bare_address_of_file(file)
        if not stem or not file.endswith(".html"):
            return [stem]
        own = self._own.get(file) or address_of_exact_file(file)
        is_unknown = file not in self._own and may_drop_extension(file)
        endings = self._endings if len(self._endings) > 1 else set()
        return sorted({own, *(stem + e for e in endings | ({".html"} if is_unknown else set()))})

    def earlier_files(self) -> Iterator[str]:
        """Those that the pages were in under other styles."""
        for address in self._pages if len(self._endings) > 1 else ():
            yield from (page_file(spelt(bare(address), ending)) for ending in self._endings)

    def redirects(self, rules: list[RedirectRule], written: Collection[str]) -> dict[str, str]:
        """By exact name, as a bucket has a key for each spelling: for those that were in use.

        `written` are the former addresses that a person gave an ending.
        """
        settings = self._settings
        pages = {bare(address): address for address in self._pages}
        olds = [spelt(stem, ending) for stem in pages for ending in self._endings]
        found = {bare(address): settings.href(address) for address in self._copies}
        found |= {
            old: settings.href(own)
            for old in (*olds, *written)
            if (own := pages.get(bare(old), old)) != old
        }
        slashed = {bare(old) for old in written if old.endswith("/")}
        slashed |= {clean_path(path) for path in settings.redirects if path.endswith("/")}
        for rule in (rule for rule in rules if rule.location):
            found[rule.address] = rule.location
            if (rule.address in slashed and "." not in rule.address.rpartition("/")[2]) or (
                "/" in self._endings
                and rule.address == bare(rule.address)
                and can_stub(rule.address)
            ):
                found[f"{rule.address}/"] = rule.location
        taken = set(self._own.values()) - self._stubs
        return {exact_file(old): location for old, location in found.items() if old not in taken}
