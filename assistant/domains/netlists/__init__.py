"""Netlists, in commands and in conversation."""
