import tracemalloc

from pagehook.project.journal import Entry


def test_a_long_journal_is_read_newest_first_in_little_memory(site):
    journal = site.receiver.journal
    lengths = [number * 37 % 900 for number in range(4000)]
    lengths[2000] = 200_000
    for number, length in enumerate(lengths):
        journal.add(Entry("article.published", "stored", article=str(number), detail="x" * length))
    found = [(int(entry.article), len(entry.detail)) for entry in journal.newest_first()]
    assert found == list(enumerate(lengths))[::-1]
    tracemalloc.start()
    try:
        assert journal.last("backup") is None
        assert tracemalloc.get_traced_memory()[1] < sum(lengths) / 3
    finally:
        tracemalloc.stop()
