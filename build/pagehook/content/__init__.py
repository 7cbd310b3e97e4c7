"""Settings, records, addresses, the store and its catalogue."""
