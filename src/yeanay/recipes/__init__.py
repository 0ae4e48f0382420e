"""Turning labelled tables into cases."""
