"""Shards of the search index that a few pages fill."""

import json


def shrink_shards(monkeypatch, *, large, steps):
    monkeypatch.setattr("pagehook.site.plan.shards.LARGE", large)
    monkeypatch.setattr("pagehook.site.plan.shards.STEPS", steps)


def shards(site, lang="en"):
    """The version of each one that readers search, by folder, oldest first."""
    listed = json.loads(site.read("ph-search/shards.json"))[lang]["shards"]
    return {shard["folder"]: shard["version"] for shard in listed}
