"""Facts and questions about the rows of a table."""
