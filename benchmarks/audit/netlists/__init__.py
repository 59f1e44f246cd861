"""The audit of false statements, for conversations about netlists."""
