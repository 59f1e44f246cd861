"""Tables: reading them, and models of their rows."""
