"""What is known and said about netlists."""
