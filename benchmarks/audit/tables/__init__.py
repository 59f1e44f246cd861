"""The audit of false statements about tables, with our own vote or a wrapped model."""
