"""Moving a site in: a reader describes the old site, and the rest makes it one of ours."""
