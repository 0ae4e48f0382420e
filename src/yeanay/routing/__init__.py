"""Which model answers: names, versions and languages."""
