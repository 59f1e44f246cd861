"""Checks every sentence of many answers against the model, with none of the code that worded it."""
