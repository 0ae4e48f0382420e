"""Families of generated cases. Each is a function that returns a `wording.Scene`."""
