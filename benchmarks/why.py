"""Attribution graphs against real interventions, their cost, and how well the bundled edges hold on long proteins.

    python -m benchmarks.why CHAINS.parquet [graphs] [time] [memory] [edges] [--checkpoints FOLDER]

Each protein's figures are written to the checkpoint folder as they are measured, so a run that is stopped resumes.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.parquet as pq
import torch
from scipy import stats

import foldlens
from benchmarks.timing import header, row
from foldlens import bootstrap
from foldlens.circuits.attribution import AttributionPath, Target, gauss_legendre
from foldlens.circuits.graph.gradients import substitute
from foldlens.circuits.graph.records import AttributionGraph
from foldlens.circuits.replay import Replay
from foldlens.circuits.steering import steered_fold
from foldlens.facade import AtlasFacade
from foldlens.files import write_text
from foldlens.models.trunk import Splice
from foldlens.proteins.geometry import CONTACT_DISTANCE, distances
from foldlens.proteins.sequences import Protein
from foldlens.proteins.substitutions import CANONICAL
from foldlens.taps import ACTIVE, Place, Tap, parse_feature

PROTEINS = 10
CONTACTS_A_PROTEIN = 3
SEPARATION = 12
EDGE_PROTEINS = 6
TARGETS_A_TAP = 4
EDGES_ABLATED_A_PROTEIN = 24

Figures = dict[str, Any]


def read_chains(path: str) -> list[Protein]:
    """Shortest first, without those that the bundled atlas holds."""
    own = {sequence for _, sequence in foldlens.open_atlas().stores.proteins.sequences()}
    rows = pq.read_table(path, columns=["id", "sequence"]).to_pylist()
    chains = [Protein(one["id"], one["sequence"]) for one in rows if one["sequence"] not in own]
    return sorted(chains, key=lambda chain: (len(chain.sequence), chain.id))


def checkpointed(file: Path, measure: Callable[[], Any]) -> Any:
    if not file.exists():
        write_text(file, json.dumps(measure()))
    return json.loads(file.read_text())


def random_for(protein: Protein) -> np.random.Generator:
    return np.random.default_rng(zlib.crc32(protein.sequence.encode()))


def interval(estimate: bootstrap.Estimate) -> str:
    return f"{estimate.value:.2f} ({estimate.low:.2f} to {estimate.high:.2f})"


def ablation_effect(
    atlas: AtlasFacade, protein: Protein, graph: AttributionGraph, removed: list[tuple[str, Place]]
) -> float:
    """The fall in the target when these features are all scaled to zero at their sites, as `steer` does it."""
    encoder = atlas.analyzer.encoder
    scalings = [foldlens.Scaling(feature=feature, sites=[site]) for feature, site in removed]
    i, j = np.subtract(graph.target.sites[0], 1)
    return graph.value - float(steered_fold(encoder, protein, scalings).fold.distogram.log_odds(CONTACT_DISTANCE)[i, j])


def control_features(
    atlas: AtlasFacade, protein: Protein, graph: AttributionGraph, random: np.random.Generator
) -> list[tuple[str, Place]]:
    """For each site of each shown feature, another feature that fires there and is not shown."""
    codes = atlas.analyzer.encoder.encode(protein).codes
    shown = {node.id for node in graph.nodes}
    chosen: list[tuple[str, Place]] = []
    for node in (node for node in graph.nodes if node.feature):
        tap = Tap.parse(node.tap)
        for site in node.sites:
            indices, values = (part[tuple(np.subtract(site, 1))] for part in codes[tap])
            active = sorted(tap.feature(index) for index in indices[values > ACTIVE].tolist())
            if free := [name for name in active if name not in shown and (name, site) not in chosen]:
                chosen.append((str(random.choice(free)), site))
    return chosen


def mutation_effect(atlas: AtlasFacade, graph: AttributionGraph, letters: dict[int, str]) -> float:
    """The fall in the target when these residues, counted from 0, are all replaced."""
    mutant = "".join(letters.get(index, letter) for index, letter in enumerate(graph.sequence))
    i, j = np.subtract(graph.target.sites[0], 1)
    return graph.value - float(atlas.analyzer.encoder.model.fold(mutant).distogram.log_odds(CONTACT_DISTANCE)[i, j])


def first_and_matched_residues(graph: AttributionGraph, ca: np.ndarray) -> tuple[list[int], list[int]]:
    """The graph's first three residues but the contact's own, and for each the other that is most nearly as far."""
    ends = np.subtract(graph.target.sites[0], 1).tolist()
    first = [
        node.sites[0][0] - 1 for node in graph.nodes if node.kind == "residue" and node.sites[0][0] - 1 not in ends
    ][:3]
    apart = np.sort(distances(ca)[ends], axis=0)
    matched: list[int] = []
    for index in first:
        free = [other for other in range(len(ca)) if other not in (*ends, *first, *matched)]
        matched.append(free[np.abs(apart[:, free] - apart[:, [index]]).sum(0).argmin()])
    return first, matched


def measure_contact(
    atlas: AtlasFacade, protein: Protein, contact: tuple[int, int], random: np.random.Generator
) -> Figures:
    graph = atlas.why(protein, contact)
    shown = [(node.feature, site) for node in graph.nodes if node.feature for site in node.sites]
    figures = {
        "contact": contact,
        "value": graph.value,
        "r": graph.agreement,
        "shown": ablation_effect(atlas, protein, graph, shown),
        "others": ablation_effect(atlas, protein, graph, control_features(atlas, protein, graph, random)),
        "labels": [node.label_fits for node in graph.nodes if node.label_fits is not None],
    }
    for kind in ("head", "residue"):
        figures[kind] = [
            (one.attribution, one.measured) for one in graph.nodes if one.kind == kind and one.measured is not None
        ]
    ca = atlas.analyzer.encoder.encode(protein).fold.ca.double().numpy()
    for name, residues in zip(("first", "matched"), first_and_matched_residues(graph, ca), strict=True):
        own = {index: protein.sequence[index] for index in residues}
        figures[f"{name} alanine"] = mutation_effect(
            atlas, graph, {at: substitute(letter) for at, letter in own.items()}
        )
        drawn = {at: str(random.choice(list(CANONICAL.replace(letter, "")))) for at, letter in own.items()}
        figures[f"{name} random"] = mutation_effect(atlas, graph, drawn)
    return figures


def measure_protein(atlas: AtlasFacade, protein: Protein) -> list[Figures]:
    """Three long-range contacts, drawn at random from those that the model makes. Empty if it makes fewer than ten."""
    made = (atlas.analyzer.encoder.encode(protein).fold.contacts.triu(SEPARATION) > 0.5).nonzero() + 1
    if len(made) < 10:
        return []
    random = random_for(protein)
    return [
        measure_contact(atlas, protein, tuple(one), random)
        for one in random.choice(made, CONTACTS_A_PROTEIN, replace=False).tolist()
    ]


def graphs(atlas: AtlasFacade, chains: list[Protein], folder: Path) -> None:
    found: dict[Protein, list[Figures]] = {}
    for protein in chains:
        if len(found) < PROTEINS and (
            some := checkpointed(folder / f"graphs-{protein.id}.json", partial(measure_protein, atlas, protein))
        ):
            found[protein] = some
    cases = [case for some in found.values() for case in some]
    groups = np.repeat(np.arange(len(found)), CONTACTS_A_PROTEIN)
    lengths = [len(protein.sequence) for protein in found]
    print(f"{len(cases)} contacts of {len(found)} proteins of {min(lengths)} to {max(lengths)} residues\n")

    def column(name: str) -> np.ndarray:
        return np.array([case[name] for case in cases])

    header("measure", "figure (95% interval, by protein)", "detail")
    r = column("r")
    row(
        "median r, 20 strongest features",
        interval(bootstrap.interval(lambda drawn: np.median(np.repeat(r, drawn.astype(int))), groups)),
        f"lowest {r.min():.2f}",
    )
    comparisons = {
        "ablating the shown features, against others": (np.abs(column("shown")), np.abs(column("others"))),
        "mutating the first three to alanine, against matched": (column("first alanine"), column("matched alanine")),
        "mutating them at random, against matched": (column("first random"), column("matched random")),
    }
    for name, (real, control) in comparisons.items():
        detail = f"means {real.mean():.2f} and {control.mean():.2f}; "
        detail += f"medians {np.median(real):.2f} and {np.median(control):.2f}"
        row(name, interval(bootstrap.ratio(real, control, groups)), f"{detail}; larger in {(real > control).sum()}")
    for kind in ("head", "residue"):
        pairs = np.concatenate([case[kind] for case in cases])
        row(f"r over all checked {kind}s", f"{np.corrcoef(pairs.T)[0, 1]:.2f}", f"{len(pairs)} nodes")
    fits = np.concatenate([case["labels"] for case in cases])
    row("labels that fit at their node's sites", f"{fits.mean():.0%}", f"{len(fits)} nodes")


def cropped(chains: list[Protein], length: int) -> Protein:
    return next(Protein(one.id, one.sequence[:length]) for one in chains if len(one.sequence) >= length)


def likeliest_contact(atlas: AtlasFacade, protein: Protein) -> tuple[int, int]:
    chances = atlas.analyzer.encoder.encode(protein).fold.contacts.triu(SEPARATION)
    i, j = divmod(int(chances.argmax()), len(chances))
    return i + 1, j + 1


def timing(atlas: AtlasFacade, chains: list[Protein]) -> None:
    """In CPU time on one thread, which other work on the machine disturbs least. A graph's time includes its fold."""
    torch.set_num_threads(1)
    protein = cropped(chains, 100)
    contact = likeliest_contact(atlas, protein)
    rounds = []
    for _ in range(3):
        atlas.forget()
        marks = [time.process_time()]
        atlas.analyzer.encoder.model.fold(protein.sequence)
        marks.append(time.process_time())
        atlas.why(protein, contact, on_nodes=lambda _, marks=marks: marks.append(time.process_time()))
        rounds.append((marks[1] - marks[0], marks[2] - marks[1], time.process_time() - marks[1]))
    fold, nodes, whole = np.median(rounds, axis=0)
    header("at 100 residues", "CPU seconds", "folds")
    for name, seconds in (("a fold", fold), ("the nodes", nodes), ("the whole graph", whole)):
        row(name, f"{seconds:.2f}", f"{seconds / fold:.1f}")


def memory(atlas: AtlasFacade, chains: list[Protein]) -> None:
    """The peak of the whole process, so nothing else may have run in it."""
    start = time.process_time()

    def report(name: str) -> None:
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
        row(name, f"{time.process_time() - start:.0f}", f"{peak:.2f}")

    header("at 400 residues", "CPU seconds so far", "peak GB")
    protein = cropped(chains, 400)
    contact = likeliest_contact(atlas, protein)
    report("loading and a fold")
    # Checks run one after another, so two take as much memory as twenty.
    atlas.why(protein, contact, checks=2, on_nodes=lambda _: report("the nodes"))
    report("the whole graph")


def remove(replay: Replay, feature: str) -> Splice:
    tap, index = parse_feature(feature)
    return lambda state: state - replay.encoded.codes[tap].of(index)[..., None] * replay.dictionaries[tap].W_dec[index]


def measure_edges(
    atlas: AtlasFacade, protein: Protein, edges: list[dict[str, Any]], targets: list[str]
) -> list[Figures]:
    """Each bundled edge into `targets`, traced on this protein as the atlas traces it. A random few are ablated too."""
    replay = Replay(atlas.analyzer.encoder, protein)
    _, fold, codes = replay.encoded
    reads = {name: Target.where_it_fires(*parse_feature(name), codes[parse_feature(name)[0]]) for name in targets}
    cases = [dict(edge) for edge in edges if edge["target"] in reads and reads[edge["target"]].sites.any()]
    for tap in sorted({parse_feature(case["source"])[0] for case in cases}):
        some = [case for case in cases if parse_feature(case["source"])[0] == tap]
        names = sorted({case["target"] for case in some})
        path = AttributionPath(
            replay.model.blocks, replay.dictionaries, fold.states, tap, [reads[one] for one in names]
        )
        traced = path.edges(gauss_legendre(3 if tap.track == "pair" else 2))
        for case in some:
            case["traced"] = float(traced[names.index(case["target"]), parse_feature(case["source"])[1]])
    for index in random_for(protein).choice(len(cases), EDGES_ABLATED_A_PROTEIN, replace=False):
        case = cases[index]
        read = partial(reads[case["target"]].read, dictionary=replay.dictionaries[tap := reads[case["target"]].tap])
        after = replay.spliced(parse_feature(case["source"])[0], remove(replay, case["source"]), [tap])[tap]
        case["ablated"] = float(read(replay.state(tap)) - read(after))
    return cases


def edges_on_long_proteins(atlas: AtlasFacade, chains: list[Protein], folder: Path) -> None:
    """Targets are drawn at random from each tap, and each protein is given half of those of each tap."""
    edges = [{name: one[name] for name in ("source", "target", "weight")} for one in atlas.stores.circuits.rows()]
    by_tap: dict[Tap, list[str]] = {}
    for name in sorted({edge["target"] for edge in edges}):
        by_tap.setdefault(parse_feature(name)[0], []).append(name)
    random = np.random.default_rng(0)
    drawn = [random.choice(names, TARGETS_A_TAP, replace=False).tolist() for _, names in sorted(by_tap.items())]
    long = [chain for chain in chains if 100 <= len(chain.sequence) <= 200]
    cases = []
    for number, index in enumerate(np.linspace(0, len(long) - 1, EDGE_PROTEINS, dtype=int)):
        protein = long[index]
        targets = [name for names in drawn for name in names[number % 2 :: 2]]
        measure = partial(measure_edges, atlas, protein, edges, targets)
        cases += [
            case | {"length": len(protein.sequence)}
            for case in checkpointed(folder / f"edges-{protein.id}.json", measure)
        ]
    report_edges(cases)


def report_edges(cases: list[Figures]) -> None:
    by_edge: dict[tuple[str, str], list[Figures]] = {}
    for case in cases:
        by_edge.setdefault((case["source"], case["target"]), []).append(case)
    means = [same[0] | {"traced": np.mean([case["traced"] for case in same])} for same in by_edge.values()]
    ablated = [case for case in cases if "ablated" in case]
    lengths = [case["length"] for case in cases]
    targets = sorted({one["target"] for one in means})
    print(f"{len(means)} edges into {len(targets)} targets, at {min(lengths)} to {max(lengths)} residues\n")

    def spearman(some: list[Figures], one: str, other: str, of: Callable[[np.ndarray], np.ndarray] = np.asarray) -> str:
        first, second = (of(np.array([case[name] for case in some])) for name in (one, other))
        return interval(
            bootstrap.interval(bootstrap.spearman(first, second), np.array([case["target"] for case in some]))
        )

    header("Spearman's correlation of", "figure (95% interval, by target)", "cases")
    row("bundled weight with mean attribution", spearman(means, "weight", "traced"), len(means))
    row("the same, of their sizes", spearman(means, "weight", "traced", np.abs), len(means))
    for track in ("single", "pair"):
        some = [case for case in means if case["target"].startswith(track)]
        row(f"the same, signed, into {track} features", spearman(some, "weight", "traced"), len(some))
    within = [
        stats.spearmanr(
            *zip(*((one["weight"], one["traced"]) for one in means if one["target"] == name), strict=True)
        ).statistic
        for name in targets
    ]
    row("the same, signed, within a target: median", f"{np.nanmedian(within):.2f}", len(within))
    row("bundled weight with attribution on one protein", spearman(cases, "weight", "traced"), len(cases))
    twice = [same[0] | {"again": same[1]["traced"]} for same in by_edge.values() if len(same) > 1]
    row("attribution on one protein with that on another", spearman(twice, "traced", "again"), len(twice))
    row("bundled weight with ablation on one protein", spearman(ablated, "weight", "ablated"), len(ablated))
    row("attribution with ablation, on the same protein", spearman(ablated, "traced", "ablated"), len(ablated))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.why")
    parser.add_argument("chains", help="a Parquet table with id and sequence")
    parser.add_argument("parts", nargs="*", default=["graphs", "time", "edges", "memory"])
    parser.add_argument("--checkpoints", type=Path, help="a folder to resume from; by default, a new one")
    options = parser.parse_args()
    folder = options.checkpoints or Path(tempfile.mkdtemp(prefix="foldlens-why-"))
    folder.mkdir(parents=True, exist_ok=True)
    atlas = foldlens.open_atlas()
    chains = read_chains(options.chains)
    parts = {
        "graphs": partial(graphs, atlas, chains, folder),
        "time": partial(timing, atlas, chains),
        "edges": partial(edges_on_long_proteins, atlas, chains, folder),
        "memory": partial(memory, atlas, chains),
    }
    for part in options.parts:
        if part == "memory" and len(options.parts) > 1:
            subprocess.run([sys.executable, "-m", "benchmarks.why", options.chains, part], check=True)
        else:
            parts[part]()
        print(flush=True)


if __name__ == "__main__":
    main()
