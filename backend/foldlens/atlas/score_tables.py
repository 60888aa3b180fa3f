"""An atlas's held-out scores, as Markdown tables."""

from foldlens.atlas.atlas import Atlas
from foldlens.atlas.head_score_tables import describe_heads
from foldlens.atlas.markdown import cell, table
from foldlens.atlas.study_records import Reported, Row, Study
from foldlens.sites.records import Outcome, SingleFeature
from foldlens.storage.manifest import Circuit


def _share(part: int, whole: int) -> str:
    return f"{part / whole:.0%}" if whole else ""


def _single(feature: SingleFeature | None) -> str:
    return f"{feature.id}: {cell(feature.auroc)} / {cell(feature.within_type_auroc)}" if feature else ""


def _ranking(outcome: Outcome | None) -> str:
    return f"{cell(outcome.best_recall)} / {cell(outcome.average_precision)}" if outcome else ""


def describe_circuit(circuit: Circuit) -> str:
    lines = [
        f"{circuit.targets:,} of {circuit.possible_targets:,} possible features were traced, each on up to "
        f"{circuit.proteins_a_target} of {circuit.proteins:,} proteins. That gave {circuit.edges:,} edges, and "
        f"{circuit.coverage:.0%} of trunk features have one. "
        f"Spearman with ablation: {cell(circuit.spearman) or 'none'}, over {circuit.cases:,} cases.",
        "",
    ]
    rows = ([name, one.value, one.low, one.high, one.share_above, one.cases] for name, one in circuit.ratios.items())
    return "\n".join(lines + table("control | ratio | 95% from | to | share of cases above | cases", rows))


def with_range(figure: Row | Reported | None) -> str:
    if figure is None:
        return ""
    digits = ".3f" if isinstance(figure, Row) else "g"  # The paper's stay as it gives them.
    ends = "" if figure.low is None else f"{figure.low:{digits}} to {figure.high:{digits}}"
    return ends if figure.value is None else f"{figure.value:{digits}}{ends and f' ({ends})'}"


def describe_study(study: Study) -> str:
    lines = [f"## {study.name}: {study.title}", ""]
    for figure in study.figures:
        lines += [
            " ".join([f"{figure.title}: {figure.measure}{figure.data and ', on '}{figure.data}.", *figure.missing]),
            "",
        ]
        own = [row for row in study.rows if row.figure == figure.name]
        rows = ([row.item, row.series, with_range(row), with_range(row.paper)] for row in own)
        lines += table(f"of | by | {study.model} | ESMFold, in the paper", rows)
    return "\n".join(lines)


def describe_scores(atlas: Atlas) -> str:
    manifest = atlas.manifest
    detectors = atlas.sites.detectors.items
    sample = manifest.sample
    reports = {one.type: one.report for one in detectors if one.report}
    lines = [
        f"{atlas.model.name}: {sample.proteins:,} proteins in {sample.clusters:,} homology clusters "
        f"({sample.annotated:,} annotated, {sample.experimental:,} with an experimental structure). Scores are on "
        f"{sample.held_out:,} held-out proteins in {sample.held_out_clusters:,} clusters, "
        f"and a structural label's on {sample.scored_on}.",
        "",
    ]
    lines += table(
        "tap | features | explained variance | alive | labelled | good label | beyond type or separation | mean F1",
        (
            [tap, size.features, size.explained_variance, _share(labels.live, size.features)]
            + [_share(part, labels.live) for part in (labels.labelled, labels.good, labels.beyond_plain)]
            + [labels.mean_f1]
            for (tap, size), labels in zip(manifest.dictionaries.items(), manifest.labels.values(), strict=True)
        ),
    )
    lines += table(
        "site | called | known | calls | precision | recall | best recall / AP | without lm | residue type only",
        (
            [one.type, "yes" if one.called else "no", held.known, held.calls, held.precision, held.recall]
            + [_ranking(outcome) for outcome in (held, one.report.without_lm, one.report.residue_type_only)]
            for one in detectors
            if one.report and (held := one.report.held_out)
        ),
    )
    lines += table(
        "site | residue type's AUROC | chosen by AUROC: raw / within type | chosen within type: raw / within type",
        (
            [kind, one.residue_type_auroc, _single(one.by_auroc), _single(one.by_within_type_auroc)]
            for kind, one in reports.items()
        ),
    )
    lines += table(
        "site | proteins from | known | calls | precision | recall",
        (
            [kind, origin, outcome.known, outcome.calls, outcome.precision, outcome.recall]
            for kind, report in reports.items()
            for origin, outcome in report.by_origin.items()
            if outcome.known + outcome.calls >= 10 and len(report.by_origin) > 1
        ),
    )
    if atlas.sites.heads:
        lines.append(describe_heads(atlas.sites.heads))
    lines += [f"{one.type} is not called: {one.reason}." for one in atlas.sites.coverage if not one.called]
    return "\n".join([*lines, "", describe_circuit(manifest.circuit)])
