"""The properties of a gate: named groups of measurements, with a flow on each."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import log_expit, logit

from xai_engine.arrays import Array
from xai_engine.netlists.measurements import MEASUREMENTS
from xai_engine.properties import RAW, Property
from xai_engine.tables.learners import Trees

CLASSES = np.array(["normal", "trojan"])
CLASSIC = ("LGFi", "FFi", "FFo", "PI", "PO")
SURROUNDINGS = "surroundings"
COMPARED = {
    **dict.fromkeys(["terms", "condition_rarity", "rarity", "readers", "fan_in", "fan_out"], 1),
    **dict.fromkeys(["waiting_flip_flops", "xor_outlets", "flip_flop", "xor", "on_loop"], 1),
    **dict.fromkeys(["part_of_condition", "waits_on_condition", "takes_condition"], 1),
    **dict.fromkeys(["tapped_terms", "related_terms", "reused_terms", "stored_terms"], 3),
}
"""The measurements by which precedents are found. Shares are stretched to two doublings."""
_SUREST = 1e-6


@dataclass(frozen=True)
class View:
    """What one flow sees. The first two of `measurements` sum it up."""

    name: str
    description: str
    measurements: tuple[str, ...]
    explainability: float
    aliases: tuple[str, ...] = ()


_NAMES = [name for name in MEASUREMENTS if name not in CLASSIC]
_FIRST_STAGE = tuple(_NAMES[: _NAMES.index("first_sight")])
_TIE = "terms readers part_of_condition serves_condition waits_on_condition takes_condition"


def _view(name: str, description: str, measurements: str, aliases: str) -> View:
    """Every flow is also told how the gate is tied to its condition. X is the method's."""
    seen = tuple(dict.fromkeys(f"{measurements} {_TIE}".split()))
    explainability = 1 - (len(seen) - 1) / (len(_FIRST_STAGE) - 1)
    # The second stage builds on every measurement, so only half of it counts as explained.
    explainability /= 2 if name == SURROUNDINGS else 1
    return View(name, description, seen, explainability, tuple(aliases.split(", ")))


_NAMED = (
    _view(
        "rarity",
        "how seldom the gate and its condition take their rare values",
        """condition_rarity rarity rarity_rank running_rarity rarity_gain term_rarity
        commonest_term rare_terms rarity_from_inputs rarity_to_outputs reader_rarity""",
        "rareness, switching, switching activity, signal probability, toggling",
    ),
    _view(
        "testability",
        "how hard the gate and its condition are to control and to observe",
        """condition_control condition_observation control_rank control observation
        reaches_no_output term_depth_spread term_depth_variety""",
        "controllability, observability, SCOAP",
    ),
    _view(
        "wide comparison",
        "how many signals its condition compares, and whether they belong together",
        """terms related_terms condition_gates width_rank copies stored_terms xor_terms
        term_depth_spread term_depth_variety close_terms reused_terms""",
        "comparison, comparator, width",
    ),
    _view(
        "payload",
        "where its condition feeds back into normal logic, or into a ring oscillator",
        """outlets xor_outlets xor_readers data_readers clocked_readers intercepts rarest_input
        busiest_input reader_rarity xor multiplexer condition_rarity on_loop inverter_chain""",
        "outlet, feedback into normal logic",
    ),
    _view(
        "counter",
        "flip-flops and logic that move only when its condition holds",
        """waiting_flip_flops waiting_gates flip_flop feedback_flip_flops off_scan branch_off_scan
        free_running rarity_from_inputs""",
        "counters, state machine, hidden state",
    ),
    _view(
        "side branch",
        "whether its condition only listens in on signals that other logic uses",
        """tapped_terms cone_gates lightly_used_terms reused_terms term_fan_out cone_inputs
        cone_taps serving_gates reaches_no_output fan_out related_terms""",
        "branch, taps, cone",
    ),
)
_SECOND_STAGE = _view(
    SURROUNDINGS,
    "how suspicious the gates around it look to the other flows",
    " ".join(["drivers_suspicion readers_suspicion", *_NAMES[len(_FIRST_STAGE) :]]),
    "neighbourhood, neighbouring gates, nearby gates, context",
)


def column_names(classic: bool) -> tuple[str, ...]:
    return CLASSIC if classic else tuple(_NAMES)


def views(classic: bool, unexplainable: bool = True) -> list[View]:
    """In the order in which they are fitted. Of the classic subsets, the whole set is opaque."""
    if classic:
        found = [
            View("+".join(some), f"the published {', '.join(some)}", some, 1 - (size - 1) / 4)
            for size in range(1, len(CLASSIC))
            for some in combinations(CLASSIC, size)
        ]
        found.append(View(RAW, "all five published features at once", CLASSIC, 0))
    else:
        raw = View(RAW, "all of the gate's measurements at once", _FIRST_STAGE, 0)
        found = [*_NAMED, raw, _SECOND_STAGE]
    return [view for view in found if unexplainable or view.explainability > 0]


def places(names: Sequence[str], among: Sequence[str]) -> list[int]:
    return [among.index(name) for name in names]


@dataclass
class Flow:
    view: View
    columns: list[int]
    trees: Trees
    threshold: float = 0
    """The log-odds above which it votes for a Trojan."""

    def __post_init__(self) -> None:
        view, self.explainability = self.view, self.view.explainability
        self.property = Property(
            view.name, self.seen, view.description, None, view.explainability, aliases=view.aliases
        )

    def seen(self, values: Array) -> Array:
        return values[:, self.columns]

    def log_odds(self, values: Array) -> Array:
        chance = self.trees.probabilities(self.seen(values))[:, 1]
        return np.asarray(logit(np.clip(chance, _SUREST, 1 - _SUREST)), np.float32)

    def shows(self, values: Array) -> list[str]:
        """For each gate, what the flow saw in a few words."""
        if not self.explainability:
            return [""] * len(values)
        summary = [MEASUREMENTS[name] for name in self.view.measurements[:2]]
        distinct, which = np.unique(self.seen(values)[:, :2], axis=0, return_inverse=True)
        words = [
            "; ".join(f"{m.title}: {m.words(value)}" for m, value in zip(summary, row, strict=True))
            for row in distinct.tolist()
        ]
        return [words[at] for at in which.tolist()]


def scores_of(flows: Sequence[Flow], values: Array) -> Array:
    return as_scores(np.stack([flow.log_odds(values) for flow in flows], axis=1), flows)


def as_scores(log_odds: Array, flows: Sequence[Flow]) -> Array:
    """From gates x flows to the log-probabilities of the classes, even at each flow's threshold."""
    lead = log_odds - np.array([flow.threshold for flow in flows], np.float32)
    return np.stack([log_expit(-lead), log_expit(lead)], axis=2)
