"""The conversation, its language model, the command line and the web page."""

from typing import TYPE_CHECKING

import lazy_loader

if TYPE_CHECKING:
    from assistant.answers import Answer as Answer
    from assistant.batch import evaluate as evaluate
    from assistant.batch import explain as explain
    from assistant.conversation import Conversation as Conversation
    from assistant.loading import Assistant as Assistant
    from assistant.training import train as train

# Lazy, so that `tellwhy --help` does not wait for torch.
__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    submod_attrs={
        "answers": ["Answer"],
        "batch": ["evaluate", "explain"],
        "conversation": ["Conversation"],
        "loading": ["Assistant"],
        "training": ["train"],
    },
)
