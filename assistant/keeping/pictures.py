"""A handwriting model's held-out samples, as something to bring into a conversation."""

from typing import Any, cast

from assistant.domains.handwriting.talk import DomainTalk
from assistant.domains.talk import Talk, Upload
from knowledgebase.wording import name
from xai_engine.errors import InputError
from xai_engine.handwriting.form import Seen


def held_out_sample(talk: Talk[Any], id: str) -> Upload:
    model = talk.kb.model
    labels = model.held_out.labels[model.held_out.ids == id]
    if model.domain != "handwriting" or not len(labels):
        raise InputError("this model has no such held-out picture")
    caption = f"a held-out sample, labelled {name(labels[0])}"
    return cast(DomainTalk, talk).sample_of(Seen(model.values_of(id)), caption)
