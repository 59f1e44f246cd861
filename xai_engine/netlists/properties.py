"""The properties of a gate: named groups of measurements, with a flow on each."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import log_expit, logit

from xai_engine.arrays import Array
from xai_engine.netlists.distinct import distinct_rows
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
_OUTLINE = """terms readers part_of_condition serves_condition waits_on_condition takes_condition
    dead_end strangers term_kinds branch_off_scan"""

_RISING = """strangers tapped_terms cone_taps rare_terms condition_rarity rarity_gain rarity_rank
    control_rank width_rank term_kinds spliced_outlets term_variety term_depth_variety xor_outlets
    branch_off_scan off_scan dead_end on_loop inverter_chain"""
_FALLING = "related_terms close_terms related_readers reused_terms copies xor_terms"
LEANINGS = dict.fromkeys([*_RISING.split(), *_NAMES[len(_FIRST_STAGE) :]], 1)
LEANINGS |= dict.fromkeys(_FALLING.split(), -1)
"""More of these can only raise, or only lower, a flow's suspicion."""


def _view(name: str, description: str, measurements: str, aliases: str) -> View:
    """Every flow also sees an outline of the condition, and how the gate is tied to it."""
    seen = tuple(dict.fromkeys(f"{measurements} {_OUTLINE}".split()))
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
        term_depth_spread term_depth_variety""",
        "controllability, observability, SCOAP",
    ),
    _view(
        "wide comparison",
        "how many signals its condition compares, and whether they belong together",
        """terms related_terms condition_gates width_rank copies stored_terms xor_terms
        term_depth_spread term_depth_variety close_terms reused_terms term_variety""",
        "comparison, comparator, width",
    ),
    _view(
        "payload",
        "where its condition feeds back into normal logic, or into a ring oscillator",
        """outlets xor_outlets spliced_outlets xor_readers data_readers clocked_readers intercepts
        rarest_input busiest_input reader_rarity xor multiplexer condition_rarity on_loop
        inverter_chain related_readers""",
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
        cone_taps serving_gates fan_out related_terms""",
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

    def __post_init__(self) -> None:
        view, self.explainability = self.view, self.view.explainability
        self.property = Property(
            view.name, self.seen, view.description, None, view.explainability, aliases=view.aliases
        )

    def seen(self, values: Array) -> Array:
        return values[:, self.columns]

    def log_odds(self, values: Array) -> Array:
        first, alike = distinct_rows(seen := self.seen(values))
        chance = self.trees.probabilities(seen[first])[alike, 1]
        return np.asarray(logit(np.clip(chance, _SUREST, 1 - _SUREST)), np.float32)

    def shows(self, values: Array) -> list[str]:
        """For each gate, what the flow saw in a few words."""
        if not self.explainability:
            return [""] * len(values)
        summary = [MEASUREMENTS[name] for name in self.view.measurements[:2]]
        first, alike = distinct_rows(seen := self.seen(values)[:, :2])
        words = [
            "; ".join(f"{m.title}: {m.words(value)}" for m, value in zip(summary, row, strict=True))
            for row in seen[first].tolist()
        ]
        return [words[at] for at in alike.tolist()]


def scores_of(flows: Sequence[Flow], values: Array) -> Array:
    return as_scores(np.stack([flow.log_odds(values) for flow in flows], axis=1))


def as_scores(log_odds: Array) -> Array:
    """From gates x flows to the log-probabilities of the classes."""
    return np.stack([log_expit(-log_odds), log_expit(log_odds)], axis=2)
