"""The language model. By default it only chooses among options, so it can state nothing."""

DEFAULT_LLM = "HuggingFaceTB/SmolLM3-3B"
