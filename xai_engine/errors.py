class InputError(ValueError):
    """Something a user gave cannot be used. The message is one line that names the cause."""
