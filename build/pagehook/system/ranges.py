"""Ranges of sorted text."""

LAST = "\U0010ffff"  # sorts after any text, so `prefix + LAST` ends a range
