"""What stops a deploy, short of --force: a stale copy, or a large loss. Takedowns pass both."""

from pagehook.hosts.deploy.manifest import DeployError
from pagehook.hosts.deploy.steps import Steps
from pagehook.hosts.deploy.target import Target
from pagehook.hosts.rules import SEARCH, is_in, is_shared_asset
from pagehook.project.addresses import bare_address_of_file

_LARGE_SHARE = 0.25
_FEW_ARTICLES = 5  # a small site may lose this many without question
_NAMED = 5  # in a message
_WAY_OUT = "If you mean it, use deploy --force"


def guard(target: Target, steps: Steps, behind: set[str], *, dry_run: bool) -> Steps:
    """The steps that may go ahead. Raises if there are none."""
    if behind:
        steps = _takedowns_only(target, steps, behind)
    else:
        _hold_back_large_loss(target, steps)
    obstacle = target.objection(steps.kept)
    is_blocked = obstacle or (behind and target.mirrors)
    if is_blocked or (steps.objection and (dry_run or not steps.takedowns)):
        reason = steps.objection or obstacle
        waiting = " Takedowns wait too." if is_blocked and steps.takedowns else ""
        raise DeployError(f"nothing was deployed: {reason}.{waiting} {_WAY_OUT}")
    return steps


def held_back(steps: Steps) -> DeployError:
    return DeployError(
        f"what was withdrawn is gone from the target ({steps.changes().summary()}), "
        f"but the rest is held back: {steps.objection}. {_WAY_OUT}"
    )


def _hold_back_large_loss(target: Target, steps: Steps) -> None:
    """Keep the vanished articles' files, and the styles and covers that they may need."""
    deployed = target.manifest.files
    missing = {deployed[file].mark for file in steps.unasked}
    lost, total = len(missing), len({s.mark for s in deployed.values() if s.is_article})
    if lost > max(_FEW_ARTICLES, total * _LARGE_SHARE) or 1 < lost == total:
        steps.keep(
            {f for f in steps.deletions if deployed[f].mark in missing or is_shared_asset(f)}
        )
        steps.missing = missing
        steps.objection = f"it would delete pages of {lost:,} of the site's {total:,} articles"


def _takedowns_only(target: Target, whole: Steps, behind: set[str]) -> Steps:
    """A stale copy's output must not replace anything."""
    deployed, sources = target.manifest.files, target.snapshot.contents.sources
    withdrawn = {
        deployed[file].mark
        for file in whole.takedowns
        if target.is_hidden(file) or deployed[file].mark not in sources
    } - behind
    deletions = {f for f in whole.leaving | whole.deletions if deployed[f].mark in withdrawn}
    leaving = deletions & whole.leaving
    # An index cannot be scrubbed, and ours may hold what the other copy has withdrawn.
    deletions.update(file for file in deployed if is_in(SEARCH, file))
    kept = ((whole.uploads & deployed.keys()) | whole.kept | whole.deletions) - deletions
    objection = _what_is_lacking(target, behind)
    return Steps(set(), deletions, kept, leaving, objection=objection, behind=behind)


def _what_is_lacking(target: Target, behind: set[str]) -> str:
    pages: dict[str, str] = {}
    for file, state in sorted(target.manifest.files.items(), key=lambda item: len(item[0])):
        if state.is_article:
            pages.setdefault(state.mark, bare_address_of_file(file) or "/")
    return lacking(sorted(_describe(target, mark, pages.get(mark)) for mark in behind))


def lacking(lacks: list[str]) -> str:
    more = f", and {len(lacks) - _NAMED:,} more" if len(lacks) > _NAMED else ""
    return (
        "this copy of the site is behind, and lacks "
        f"{', '.join(lacks[:_NAMED])}{more}. Bring content/ up to date"
    )


def _describe(target: Target, mark: str, page: str | None) -> str:
    theirs = target.manifest.sources[mark]
    if source := target.snapshot.contents.sources.get(mark):
        change = "a later version" if theirs.is_public else "the takedown"
        name = f"{source.path or '/'} (content/{source.name})"
        return f"{change if theirs.digest else 'the deletion'} of {name}"
    if page:
        return f"the article at {page}"
    event = "a delivery" if theirs.is_public else "a takedown"
    return f"{event} of {theirs.event.partition('.')[0]}" if theirs.event else event
