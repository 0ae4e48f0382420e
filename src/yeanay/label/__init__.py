"""The labelling page: from a file with no labels to a profile with a gate, and a file of answers."""
