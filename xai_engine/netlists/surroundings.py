"""The second stage: how suspicious the gates around each gate looked at first sight."""

import numpy as np

from xai_engine.arrays import Array
from xai_engine.netlists.conditions import largest
from xai_engine.netlists.measuring import Survey, Tie
from xai_engine.netlists.walks import bottlenecks, highest_reaching


def surroundings(survey: Survey, first_sight: Array) -> dict[str, Array]:
    """`first_sight` is each cell's chance of being a Trojan's. Results are in whole percent."""
    graph, size = survey.graph, survey.cell_count
    # Whole numbers add up alike in any order.
    own = np.round(100 * first_sight)
    by_node = np.append(own, 0)[graph.cells]
    tails, heads = graph.cells[graph.sources], graph.cells[graph.targets]
    between = (tails >= 0) & (heads >= 0) & (tails != heads)
    tails, heads = tails[between], heads[between]

    def mean(groups: Array, values: Array, count: int) -> Array:
        members = np.maximum(np.bincount(groups, minlength=count), 1)
        return np.asarray(np.round(np.bincount(groups, values, count) / members))

    driver, reader = largest(heads, own[tails], size), largest(tails, own[heads], size)
    ranks, count = survey.ranks, survey.ranks.max(initial=0) + 1
    part = survey.ties == Tie.PART
    waits = bottlenecks(graph.downstream, graph.controlled, by_node)
    taken = largest(graph.targets, waits[graph.sources], len(graph))
    return {
        "first_sight": own,
        "worst_driver": driver,
        "worst_reader": reader,
        "drivers_suspicion": mean(heads, own[tails], size),
        "readers_suspicion": mean(tails, own[heads], size),
        "two_back": largest(heads, driver[tails], size),
        "two_ahead": largest(tails, reader[heads], size),
        "condition_suspicion": mean(ranks[part], own[part], count)[ranks],
        "suspicion_from_inputs": survey.by_cell(waits),
        "suspicion_to_outputs": survey.by_cell(bottlenecks(graph.upstream, survey.ends, by_node)),
        "suspicion_taken_in": survey.by_cell(
            highest_reaching(graph.downstream, taken, survey.stray)
        ),
    }
