"""Knowing our files again when the output's record of them is lost."""

from pagehook.hosts.recognition import FRAME, is_made_here, may_be_made_here
from pagehook.hosts.traces import referred_to, scrub
from pagehook.project.addresses import ERROR_PAGE, bare, bare_address_of_file, page_files
from pagehook.project.settings import Settings
from pagehook.site.disk.ownership import Ownership
from pagehook.site.plan.addresses import MOVED_FILES
from pagehook.site.plan.claims import Media, Page, file_key
from pagehook.site.plan.plan import Plan


def recover(ownership: Ownership, plan: Plan, settings: Settings) -> None:
    output, unlisted, ownership.unlisted = ownership.output, ownership.unlisted, []
    candidates = (file for file in unlisted if may_be_made_here(file, settings))
    ours = {file for file in candidates if is_made_here(file, output.read(file), settings)}
    if not any(plan.winner(file_key(file)) for file in ours):
        return  # the record lacks nothing that we make, so these only look like ours
    # An own theme may bear none of our signs, but a withdrawn article must go all the same.
    traces = plan.summary.withdrawn
    hidden = {bare(address) for trace in traces for address in trace.addresses}
    referred = set(hidden)
    for file in (file for file in ours if file.endswith(".xml")):  # sitemaps name every article
        referred |= referred_to(output.read(file).decode(errors="replace"), settings)
    unjudged = {file for file in unlisted if file.endswith(".html")}
    marked = ours & unjudged
    ours -= marked

    def is_in_use(file: str) -> bool:
        # Nothing links to a language's 404 page, so it goes by its folder.
        address = bare_address_of_file(file).removesuffix(bare(ERROR_PAGE))
        claimed = page_files(address) if file in marked else ()
        return address in referred or any(plan.winner(file_key(f)) for f in (file, *claimed))

    # A page of ours may be known only from another that links to it.
    while found := sorted(filter(is_in_use, unjudged)):
        unjudged.difference_update(found)
        for file in found:
            data, address = output.read(file), bare_address_of_file(file)
            claims = [plan.winner(file_key(name)) for name in page_files(address)]
            # A page with a canonical of its author's does not name its own address.
            has_canonical = any(isinstance(claim, Page) and claim.canonical for claim in claims)
            if (
                file in marked
                or ((has_canonical or address in hidden) and FRAME.encode() in data)
                or scrub(file, data, traces, settings) != data
            ):
                ours.add(file)
                referred |= referred_to(data.decode(errors="replace"), settings)
    named = (file for file in unlisted if bare_address_of_file(file) in referred)
    moved = f"{settings.shared_folder}/{MOVED_FILES}"
    ours.update(file for file in named if plan.winner(Media.key_of(f"/{file}".removeprefix(moved))))
    for file in ours:
        ownership.take_back(file)
