"""The addresses that pages and feeds had before the settings changed."""

from collections.abc import Iterable, Sequence

from pagehook.hosts import host_of
from pagehook.project.addresses import ERROR_PAGE, bare, ending_of, page_file, spelt
from pagehook.project.settings import Settings
from pagehook.site.plan.addresses import SHARED
from pagehook.site.plan.claims import Claim, Generated, Html, Redirect, Turn


class OldSpelling(Claim):
    """An address that a live page had with another ending, and so in another file."""

    source: str

    def turn(self) -> Turn:
        return Turn.AFTER_PAGES


def spellings(address: str, settings: Settings, former: Sequence[Settings]) -> list[str]:
    """Those of a page's former address that need a redirect each. A final slash needs none."""
    endings = {ending_of(address), *(each.ending for each in (settings, *former))}
    return [bare(address), f"{bare(address)}.html"] if ".html" in endings else [bare(address)]


def is_page(claim: Claim) -> bool:
    """Not a file of the owner's, which is at its name whatever the style."""
    if isinstance(claim, Generated):
        return claim.file() == page_file(claim.address) and not claim.address.endswith(ERROR_PAGE)
    return isinstance(claim, Html)


def moved(
    claims: Iterable[Claim], lang: str, settings: Settings, former: Sequence[Settings]
) -> list[Claim]:
    """Redirects to generated files that another default language or proxied path put elsewhere."""
    redirects: list[Claim] = []
    for claim in claims:
        if not isinstance(claim, Html | Generated):
            continue
        address = path = bare(claim.address) if is_page(claim) else claim.address
        is_per_language = hasattr(claim, "lang")
        if is_per_language and settings.is_prefixed(lang):
            path = settings.untranslated(address, lang)
        for before in former:
            old = _in_shared_folder(path, settings, before)
            old = before.localised(old, lang) if is_per_language else old
            if old and old != address:
                names = spellings(old, settings, former) if is_page(claim) else [old]
                redirects += [Redirect(name, address or "/") for name in names]
    return redirects


def _in_shared_folder(path: str, settings: Settings, before: Settings) -> str:
    name = path.removeprefix(settings.shared_folder)
    is_shared = path.startswith(f"{settings.shared_folder}/") and name.split("/")[1] in SHARED
    return before.shared_folder + name if is_shared else path


def old_spellings(
    claims: Iterable[Claim], settings: Settings, former: Sequence[Settings]
) -> list[Claim]:
    """The addresses of an earlier style, for a host that redirects no spelling."""
    # Any host finds the folder for a plain address.
    endings = {before.ending for before in former} - {"", settings.ending}
    if not endings or host_of(settings).redirects_spellings:
        return []
    return [
        OldSpelling(old, claim.origin())
        for claim in filter(is_page, claims)
        for ending in sorted(endings)
        if page_file(old := spelt(bare(claim.address), ending)) != claim.file()
    ]
