"""Test the strongest edges by ablation, judge them all by biochemistry, and write the atlas's table of edges."""

import json
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa

from foldlens.circuits.biochemistry import judge_edge, read_edge_ends
from foldlens.circuits.edge_ablation import ablate, control_ratios, rank_agreement
from foldlens.circuits.records import Ablation, mean_ablation
from foldlens.dictionaries.dictionary import Dictionary
from foldlens.files import write_text
from foldlens.models.model import FoldingModel
from foldlens.pipeline.edge_traces import TargetChoice
from foldlens.pipeline.plan import Plan
from foldlens.pipeline.state_samples import Advance
from foldlens.storage import layout
from foldlens.storage.manifest import Circuit
from foldlens.taps import Tap, parse_feature

_MAX_TESTED_PER_ROUTE = 12
_MINUTES_PER_TESTED_EDGE = 5  # Each such part of the budget tests one more edge on every route of every span.

AblationCases = dict[int, list[tuple[str, str, float]]]
"""For some of the traced proteins: each edge to test there, with its attribution there."""


def ablation_path(plan: Plan, protein: int) -> Path:
    return plan.work / "ablations" / f"{protein}.json"


def choose_cases(plan: Plan, edges: list[dict[str, Any]]) -> AblationCases:
    """The ablations to run: the strongest edges of each route and span, no two of them into one target."""
    most = min(_MAX_TESTED_PER_ROUTE, 1 + int(plan.options.edge_minutes / _MINUTES_PER_TESTED_EDGE))
    targets: dict[tuple[Tap, Tap], set[str]] = defaultdict(set)
    cases: AblationCases = defaultdict(list)
    for edge in sorted(edges, key=lambda edge: -abs(edge["weight"])):
        source = edge["source"]
        target = edge["target"]
        taken = targets[parse_feature(source)[0], parse_feature(target)[0]]
        if len(taken) < most and target not in taken:
            taken.add(target)
            for protein, weight in edge["cases"]:
                cases[protein].append((source, target, weight))
    return dict(sorted(cases.items()))


def ablate_protein(
    plan: Plan,
    model: FoldingModel,
    dictionaries: Mapping[Tap, Dictionary],
    cases: AblationCases,
    protein: int,
    advance: Advance,
) -> None:
    """Run one protein's ablations, and write their results to the work folder."""
    fold = model.fold(plan.traced[protein].protein.sequence, plan.recycles, plan.taps)
    codes = {tap: dictionary.encode(fold.states[str(tap)]) for tap, dictionary in dictionaries.items()}
    results = []
    for source, target, weight in cases[protein]:
        if found := ablate(model, dictionaries, fold, codes, source, target):
            results.append([source, target, weight, found.model_dump()])
        advance()
    write_text(ablation_path(plan, protein), json.dumps(results))


def write_circuit(
    plan: Plan, choice: TargetChoice, edges: list[dict[str, Any]], cases: AblationCases, number: int
) -> Circuit:
    """Write the table of edges, with their verdicts and mean ablations, and return its summary."""
    results = [row for protein in cases for row in json.loads(ablation_path(plan, protein).read_bytes())]
    targets = []
    weights = []
    ablations = []
    by_edge = defaultdict(list)
    for source, target, weight, stored in results:
        ablation = Ablation(**stored)
        targets.append(target)
        weights.append(weight)
        ablations.append(ablation)
        by_edge[source, target].append(ablation)

    ends = read_edge_ends(plan.folder)
    rows = []
    for edge in edges:
        source = edge["source"]
        target = edge["target"]
        # A feature that fires on a traced protein but is not listed in the atlas has no page to lead to.
        if source in ends and target in ends:
            verdict, rule = judge_edge(ends[source], ends[target])
            tested = mean_ablation(by_edge[source, target]).model_dump() if (source, target) in by_edge else None
            rows.append(edge | {"verdict": verdict, "rule": rule, "ablation": tested})
    layout.write_table(layout.edge_set(plan.folder, number), pa.Table.from_pylist(rows, layout.EDGE_SCHEMA))

    connected = {row[end] for row in rows for end in ("source", "target")}
    return Circuit(
        number=number,
        proteins=len(plan.traced),
        targets=len({name for names in choice.by_protein for name in names}),
        possible_targets=choice.possible,
        proteins_a_target=choice.proteins_a_target,
        edges=len(rows),
        coverage=len(connected) / max(1, sum(end.track != "lm" for end in ends.values())),
        cases=len(results),
        spearman=rank_agreement(weights, ablations),
        ratios=control_ratios(targets, ablations),
    )
