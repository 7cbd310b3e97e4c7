"""Ghost: its webhooks, and its Content API for what those lose."""
