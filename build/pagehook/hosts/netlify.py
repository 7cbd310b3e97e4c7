"""Netlify. A file would hide a rule, so each rule is forced past its stub page.

It ignores a final slash in rules, and serves every file under its name in lower case.
"""

from collections import Counter
from collections.abc import Iterable

from pagehook.hosts.redirects_file import headers, literal_location, source_of
from pagehook.hosts.rules import Host, Limit, Rule, config_file, error_folders
from pagehook.hosts.spellings import in_each_spelling
from pagehook.project.addresses import encoded, is_under, served_at
from pagehook.project.settings import Settings

_RULES = 10_000  # Netlify has no fixed cap, but advises against more
_FILES_PER_FOLDER = 54_000


def _redirects(settings: Settings, rules: list[Rule]) -> str:
    # Rules heed case, so an old address needs one as it was written and one as it was served.
    former = [
        rule._replace(address=rule.address.removesuffix("/"))
        for rule in in_each_spelling(settings, rules)
    ]
    written_as = {rule.address for rule in former}
    folders = [folder.lower() for folder in error_folders(rules)]
    answers: dict[str, str] = {}
    for rule in former:
        lowered = served_at(rule.address, settings.host)
        for address in (rule.address, *({lowered} - written_as)):
            if source := source_of(settings, rule._replace(address=address)):
                folder = next((f for f in folders if is_under(address.lower(), f)), "")
                gone = f"{encoded(folder)}/404.html 410!"
                answer = f"{literal_location(rule)} 301!" if rule.location else gone
                answers.setdefault(source, answer)
    written = [f"{source} {answer}" for source, answer in answers.items()]
    mount = [f"{settings.prefix} / 200", f"{settings.prefix}/* /:splat 200"]
    # Under a sub-path, such a rule would hide the pages that the mount leads to.
    errors = (f"{folder}/* {folder}/404.html 404" for folder in map(encoded, folders))
    return config_file(written[:_RULES], mount if settings.prefix else errors)


def _too_many(files: Iterable[str], count: int) -> str:
    [(folder, most)] = Counter(file.rpartition("/")[0] for file in files).most_common(1)
    if most <= _FILES_PER_FOLDER:
        return ""
    return (
        f"has {most:,} files in {folder}/, and Netlify takes {_FILES_PER_FOLDER:,} per folder; "
        "spread the articles over more content types, turn search off, or deploy to S3"
    )


HOST = Host(
    {"_redirects": _redirects, "_headers": headers},
    Limit(_FILES_PER_FOLDER, _too_many),
    stored=str.lower,
    redirects_spellings=False,  # it adds and removes a final slash, but not `.html`
)
