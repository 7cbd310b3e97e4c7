"""Which shards there are, and which of them a change makes again."""

import gzip
import random
import shutil
from itertools import pairwise

import pytest
from search_shards import shards, shrink_shards

from pagehook.project.settings import load_settings
from pagehook.site import search, search_index
from pagehook.site.plan import lists
from pagehook.site.plan.claims import SearchDocument
from pagehook.site.plan.plan import Plan
from pagehook.site.plan.shards import members
from support import article, tree

COUNT = 12


def add(plan, numbers, *, dated=True):
    """Pages that arrive a minute apart, and the sizes of the shards then, by their bounds."""
    for number in numbers:
        moment = f"{1_700_000_000_000 + number * 60_000 if dated else 0:016o}"
        arrival = f"{moment}{random.Random(number).getrandbits(60):020o}"
        plan.restate({str(number): [SearchDocument(f"/{number}", "en", arrival, "text")]})
    moves = plan.moves.pop(lists.search("en"))
    plan.lists.update(lists.search("en"), moves)
    plan.summary.search.follow(plan.lists, "en", moves)
    return {s: len(members(plan.lists, "en", s.start, s.end)) for s in plan.summary.search.shards()}


@pytest.mark.parametrize("dated", [True, False])
def test_a_language_has_few_shards_and_a_small_last_one(dated):
    plan, counts = Plan(), (0, 1, 250, 251, 2000, 5000, 6400, 6401, 14_000)
    for before, count in pairwise(counts):
        sizes = list(add(plan, range(before, count), dated=dated).values())
        assert sum(sizes) == count
        assert min(sizes) > 0 and sizes[-1] <= 250
        assert len(sizes) == 1 if count <= 250 else 2 <= len(sizes) <= 8


def test_a_new_page_seldom_changes_more_than_the_last_shard():
    plan, indexed = Plan(), []
    before = add(plan, range(3000))
    for number in range(3000, 3500):
        after = add(plan, [number])
        indexed.append(sum(size for shard, size in after.items() if shard not in before))
        before = after
    assert sum(pages > 250 for pages in indexed) <= 4
    assert before == add(Plan(), range(3500))


def numbered(number, **fields):
    return article(f"n{number}", **{"body": f"<p>Word{number}x grass</p>"} | fields)


@pytest.fixture
def sharded(site, monkeypatch):
    shrink_shards(monkeypatch, large=4, steps=())
    site.configure("search = true")
    for number in range(COUNT):
        site.publish(numbered(number))
    site.build()
    assert len(shards(site)) >= 3
    return site


@pytest.fixture
def runs(sharded, monkeypatch):
    """The folders that Pagefind has made since the site was built."""
    made, run = [], search_index._run_pagefind

    def noting(pages, index, seconds):
        made.append(index.name)
        run(pages, index, seconds)

    monkeypatch.setattr(search_index, "_run_pagefind", noting)
    return made


def indexed(site):
    files = tree(site.output / "ph-search").items()
    return b"".join(gzip.decompress(data) for name, data in files if ".pf_" in name).lower()


def test_only_a_shard_whose_text_changed_is_made_again(sharded, runs):
    first, *_ = shards(sharded)
    sharded.write("templates/footer.html", "<footer>Another</footer>")
    sharded.build()
    sharded.configure('search = true\nhost = "nginx"')
    sharded.build()
    assert runs == []
    sharded.update(numbered(0, body="<p>Giraffe</p>"), rev=2)
    sharded.build()
    assert runs == [first]
    assert b"giraffe" in indexed(sharded) and b"word0x" not in indexed(sharded)


def test_a_takedown_rests_its_own_shard_and_a_move_none(sharded):
    before = shards(sharded)
    sharded.update(numbered(COUNT - 1), path="/answers/elsewhere", rev=2)
    sharded.builder.build()  # the pages alone, as `serve` builds them first
    assert shards(sharded) == before
    sharded.build()
    _, *others = shards(sharded).items()
    sharded.unpublish(numbered(0))
    sharded.builder.build()
    assert shards(sharded) == dict(others)
    assert b"word0x" not in indexed(sharded)


@pytest.mark.parametrize("first", [{"path": "/answers/elsewhere"}, {"title": "Another"}])
def test_a_takedown_reaches_an_index_that_is_behind(sharded, first):
    sharded.update(numbered(0, **first), rev=2)
    sharded.builder.build()
    sharded.unpublish(numbered(0, **first), rev=3)
    sharded.builder.build()
    assert b"word0x" not in indexed(sharded)


def test_a_takedown_while_pagefind_runs_is_not_published(sharded, monkeypatch):
    run = search_index._run_pagefind

    def interrupted(*arguments):
        run(*arguments)
        sharded.unpublish(numbered(1))
        sharded.builder.build()

    sharded.update(numbered(0, title="Another"), rev=2)
    sharded.builder.build()
    monkeypatch.setattr(search_index, "_run_pagefind", interrupted)
    search.make_index(sharded.folders, load_settings(sharded.folders), 1)
    assert sharded.builder.build().search_is_stale
    assert b"word1x" not in indexed(sharded)


@pytest.mark.parametrize("lost", ["shards", "en-*", "en-*/files", "."])
def test_a_build_mends_a_damaged_cache_of_shards(sharded, lost):
    before, cache = tree(sharded.output), sharded.folders.build_cache
    path = cache / "search" if lost == "." else min(cache.glob(f"search/{lost}"))
    shutil.rmtree(path) if path.is_dir() else path.write_text("{")
    shutil.rmtree(sharded.output / "ph-search")
    sharded.build()
    assert tree(sharded.output) == before


@pytest.mark.parametrize("seed", range(2))
def test_any_history_gives_the_shards_of_a_clean_build(sharded, seed):
    rng, live = random.Random(seed), {number: {} for number in range(COUNT)}
    for step in range(COUNT, COUNT + 14):
        number, change = rng.choice(list(live)), rng.choice(("new", "new", "edit", "move", "gone"))
        if change == "new":
            live[step] = {"de": rng.random() < 0.3}
            sharded.publish(numbered(step, **live[step]))
        elif change == "gone":
            sharded.unpublish(numbered(number, **live.pop(number)), rev=step)
        else:
            live[number] |= (
                {"title": f"T{step}"} if change == "edit" else {"path": f"/answers/m{step}"}
            )
            sharded.update(numbered(number, **live[number]), rev=step)
        sharded.builder.build(look=rng.random() < 0.3)
        assert change != "gone" or f"word{number}x".encode() not in indexed(sharded)
        if rng.random() < 0.3:
            sharded.build()
    sharded.build()
    sharded.assert_equals_clean_build(workers=2)
