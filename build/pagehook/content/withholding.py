"""What a broken source may mean to keep private, judged from whatever can still be read."""

from contextlib import suppress

from pagehook.content.cascades import inherited_marks
from pagehook.content.model.cards import ArticleCard, Card, ValueCard
from pagehook.content.model.markers import Marks, marks_of_name
from pagehook.content.model.page_names import split_page_name
from pagehook.content.model.record import BOOKKEEPING
from pagehook.content.model.schedule import build_time
from pagehook.project import limits
from pagehook.project.folders import Folders
from pagehook.project.problems import SetupError
from pagehook.project.settings import load_settings

_MOST_BYTES = 4 * limits.FILE_BYTES


def withheld_languages(folders: Folders, source: str, files: list[str]) -> set[str]:
    """Each translation by its language, and the whole source as ""."""
    found = [*inherited_marks(folders, files).items()]
    if source not in files:  # its original was deleted, or moved to the drafts
        found.append(("", Marks(draft=True)))
    for file in files:
        with suppress(OSError), (folders.content / file).open("rb") as opened:
            # Without its zeros, UTF-16 reads as ASCII.
            text = opened.read(_MOST_BYTES).replace(b"\0", b"").decode(errors="ignore")
            found += [("", Marks(draft=True))] if opened.read(1) else _marks(source, file, text)
    return {lang for lang, marks in found if _may_hide(marks, folders)}


def _marks(source: str, file: str, text: str) -> list[tuple[str, Marks]]:
    from pagehook.content.formats import loose_front_matter, loose_json  # slow to import

    named = marks_of_name(source)
    if page := split_page_name(file):
        return [("", named), (page[1], loose_front_matter.loose_marks(text))]
    delivered = f'"{BOOKKEEPING}"' in text
    found = loose_json.loose_marks_by_language(text, delivered=delivered)
    return [*found.items(), ("", Marks(draft=named.draft) if delivered else named)]


def _may_hide(marks: Marks, folders: Folders) -> bool:
    # Any expiry counts: the last good page may know nothing of it, and would outlive it.
    if marks.hidden or marks.ends:
        return True
    try:
        return bool(marks.starts) and not marks.allow(build_time(), load_settings(folders).timezone)
    except (SetupError, OSError):
        return True


def withhold(card: Card, languages: list[str]) -> Card:
    """Take out of the last good card what its broken source may mean to keep private."""
    if isinstance(card, ValueCard):
        card.removed |= bool(languages)
    elif isinstance(card, ArticleCard) and not card.unpublished:
        for edition in card.editions:
            if edition.location.translated:
                edition.draft |= edition.location.lang in languages
            else:
                card.draft |= "" in languages or edition.location.lang in languages
    return card
