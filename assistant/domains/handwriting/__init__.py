"""Handwritten characters, in commands and in conversation."""
