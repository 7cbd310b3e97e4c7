"""What earlier imports brought, so that a repeat undoes nothing that the owner has done since."""

import msgspec

from pagehook.content.model.article import Camel
from pagehook.content.model.bookkeeping import FORMAT, decode_versioned
from pagehook.project.documents import encode_document
from pagehook.project.folders import Folders
from pagehook.project.problems import ContentError, SetupError
from pagehook.system.durable import read_if_present, write_durably

CARRIED = ".imported.json"  # in content/


class Carried(Camel):
    """From one old site."""

    files: dict[str, str] = {}  # ours, each with the old one that it came from
    unfinished: list[str] = []  # those that an import may not have got to
    settings: list[str] = []


class Imports(Camel, omit_defaults=False):
    sites: dict[str, Carried] = {}  # by generator and base URL
    format: int = FORMAT


def load_imports(folders: Folders) -> Imports:
    try:
        return decode_versioned(read_if_present(folders.content / CARRIED) or b"{}", Imports)
    except ContentError as error:
        raise SetupError(str(error.problem(f"content/{CARRIED}"))) from None


def save_imports(folders: Folders, imports: Imports) -> None:
    data = encode_document(msgspec.to_builtins(imports))
    if data != read_if_present(folders.content / CARRIED):
        write_durably(folders.content / CARRIED, data)
