"""Sending only what changed to a bucket, a folder or the owner's command."""
