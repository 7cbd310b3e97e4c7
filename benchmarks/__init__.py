"""Pagehook beside Hugo. Run `python -m benchmarks --help`."""
