"""Tables, in commands and in conversation."""
