"""Which files in the output are ours."""

from pagehook.hosts.rules import HOST_CONFIG, MANIFEST
from pagehook.site.disk.ledger import Ledger
from pagehook.site.disk.output import Output, output_stamp
from pagehook.site.disk.ownership_record import OwnershipRecord, line_of, name_hash
from pagehook.site.disk.records import NO_FILE, OutputState, Records
from pagehook.site.plan.claims import file_key
from pagehook.system.digests import digest
from pagehook.system.files import is_present, is_temporary


class Ownership:
    def __init__(self, records: Records, output: Output) -> None:
        self._records = records
        self.output = output
        self.record = OwnershipRecord(output)
        self.unlisted: list[str] = []  # files that a damaged record may have lost
        self.removed = 0
        self._taken_over: set[str] = set()  # keys whose files still show another source's page
        self._others: set[str] | None = None  # every file that is not ours, if we have looked

    def finds_altered(self, ledger: Ledger, most: int) -> bool:
        """Among the next of the unchecked files."""
        state = self._records.state
        last, state.unchecked = state.unchecked, max(state.unchecked - most, 0)
        stamps = ledger.stamps_between(state.unchecked, last)
        return any(self.output.stamp(file) != stamp for file, stamp in stamps)

    def reconcile(self, ledger: Ledger, *, thorough: bool) -> None:
        """Queue what is missing or altered on disk, and take back what the ledger has lost."""
        intact = self.record.stamp() == self._records.state.ownership
        if intact and not thorough:
            return
        self._records.state.unchecked = 0
        listed = {} if intact else self.record.lines()
        if not intact:
            lines = [output.mark for output in ledger.files().values()]
            self.record.replace(lines)
            self._records.state.files = len(lines)
        on_disk = {file: output_stamp(stat) for file, stat in self.output.files()}
        differing = [
            (file, found)
            for file, stamp in ledger.stamps()
            if (found := on_disk.pop(file, 0)) != stamp
        ]
        for file, found in differing:
            key = file_key(file)
            self._records.plan.decided[key] = None
            if not found:
                self._disown(key)
            elif not (intact or name_hash(file) in listed or self._is_as_written(file)):
                self._disown(key)
                on_disk[file] = found
        for file in on_disk:
            if is_temporary(file):
                self.output.remove(file)
            elif line := listed and listed.get(name_hash(file)):
                self.take_back(file, line)
            elif not intact and not file.startswith(MANIFEST):
                self.unlisted.append(file)
        self._others = {file_key(file) for file in on_disk}

    def _is_as_written(self, file: str) -> bool:
        return self._records.output(file_key(file)).digest == digest(self.output.read(file))

    def take_back(self, file: str, line: str = "") -> None:
        key = file_key(file)
        self._own(self._records.output(key), file, line or line_of(file))
        self._records.plan.decided[key] = None

    def reserve(
        self, key: str, file: str, origin: str, *, even_if_present: bool = False
    ) -> OutputState:
        """Make the file of an output ours, unless someone else's is in the way."""
        output, file = self._records.output(key), self.output.stored(file)
        if not file or (line := line_of(file, origin)) == output.mark:
            return output
        if output.file == file:
            self._taken_over.add(key)
        elif output.file:  # the same page under another name
            self.release(key)
        if output.file or even_if_present:
            self._own(output, file, line)
        elif not ((self._others is None or key in self._others) and self._exists(file)):
            self._own(output, file, line)
            output.digest = NO_FILE
        return output

    def _exists(self, file: str) -> bool:
        return is_present(self.output.path(file))

    def _own(self, output: OutputState, file: str, line: str) -> None:
        if output.mark:
            self.record.shard_of(output.mark).discard(output.mark)
        else:
            self._records.state.files += 1
        self.record.shard_of(line).add(line)
        output.file, output.mark = file, line

    def release(self, key: str) -> None:
        output = self._records.output(key)
        if output.file:
            self.removed += self.output.remove(output.file, output.digest)
            self._disown(key)

    def release_unwritten(self, key: str) -> None:
        """After a failure, keep a last good page, but not the page of another source."""
        file = self._records.file_of(key)
        if file and (key in self._taken_over or not self._exists(file)):
            self.release(key)

    def _disown(self, key: str) -> None:
        output = self._records.output(key)
        self.record.shard_of(output.mark).discard(output.mark)
        self._records.state.files -= 1
        output.file, output.mark, output.digest, output.stamp = "", "", None, None


def remove_our_files(output: Output) -> int:
    """Empty an output folder that is no longer in use of the files that its record lists."""
    listed = OwnershipRecord(output).lines()
    return sum(
        output.remove(file)
        for file, _ in list(output.files())
        if (name_hash(file) in listed or file.startswith(MANIFEST))
        and not file.startswith(HOST_CONFIG)
    )
