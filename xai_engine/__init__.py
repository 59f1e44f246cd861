"""The numbers: transforms, flows, voting, cases and metrics."""

from typing import TYPE_CHECKING

import lazy_loader

if TYPE_CHECKING:
    from xai_engine.case_explainer import CaseExplainer as CaseExplainer
    from xai_engine.classifier import PropertyClassifier as PropertyClassifier
    from xai_engine.errors import InputError as InputError
    from xai_engine.explanation import Explanation as Explanation
    from xai_engine.properties import Property as Property

# Lazy, so that `tellwhy --help` does not wait for torch.
__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    submod_attrs={
        "case_explainer": ["CaseExplainer"],
        "classifier": ["PropertyClassifier"],
        "errors": ["InputError"],
        "explanation": ["Explanation"],
        "properties": ["Property"],
    },
)
