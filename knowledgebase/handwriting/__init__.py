"""Facts and questions about handwritten characters."""
