import re

import pytest

from foldlens.atlas.atlas import Atlas
from foldlens.atlas.study_records import Row, Study
from foldlens.atlas.study_verdicts import judge, paper_blocks
from tests.manual import ROOT


def judged(name, *rows):
    rows = [
        Row(figure=figure, item=item, series=series, value=0, low=low, high=high, groups=20)
        for figure, item, series, low, high in rows
    ]
    return judge(Study(name=name, title="", model="planted", figures=[], rows=rows))


@pytest.mark.parametrize(
    ("intervals", "verdict"),
    [
        ([(0.81, 0.9), (0.85, 0.9)], "holds"),
        ([(0.81, 0.9), (0.79, 0.9)], "too little data"),
        ([(0.81, 0.9), (None, None)], "too little data"),
        ([(0.79, 0.9), (0.6, 0.79)], "does not hold"),
        ([], "too little data"),
    ],
)
def test_every_whole_interval_must_pass_a_threshold(intervals, verdict):
    rows = [("variance", f"single.{block}", "these proteins", *ends) for block, ends in enumerate(intervals)]
    assert judged("dictionaries", *rows, ("variance", "lm.30", "these proteins", 0.1, 0.2)).verdict == verdict


@pytest.mark.parametrize(
    ("ends", "verdict"), [((0.5, 0.7), "holds"), ((0.25, 0.7), "too little data"), ((0, 0.1), "does not hold")]
)
def test_the_deepest_block_is_compared_with_another_rows_whole_interval(ends, verdict):
    rows = [("distance", "pair.12", "code", *ends), ("distance", "pair.9", "code", 0.25, 0.26)]
    baselines = [("distance", item, "", 0.2, 0.3) for item in ("language model", "separation alone")]
    assert judged("distance", *rows, *baselines).verdict == verdict
    assert judged("distance", *rows).verdict == "too little data"


@pytest.mark.parametrize(
    ("ends", "verdict"),
    [
        ((-0.04, 0.04), "holds"),
        ((0, 0.06), "too little data"),
        ((0.06, 0.1), "does not hold"),
        ((-1, -0.06), "does not hold"),
    ],
)
def test_a_claim_of_no_difference_needs_a_narrow_interval(ends, verdict):
    assert judged("retrieval", ("gap", "EC class", "mean and max", *ends)).verdict == verdict


def test_every_claim_finds_its_rows_in_the_bundled_studies():
    claims = [claim for study in Atlas().studies.all() for claim in judge(study).claims]
    assert [one.statement for one in claims if not (one.supporting or one.contradicting or one.undecided)] == []


def test_the_papers_blocks_are_named_only_where_the_depths_match():
    manifest = Atlas().manifest
    assert paper_blocks(manifest) == {0: 0, 2: 12, 4: 24, 6: 36, 7: 47}
    for blocks in ([0, 2], [0, 1, 2, 3, 7]):
        taps = {f"single.{block}": manifest.dictionaries["single.0"] for block in blocks}
        assert paper_blocks(manifest.model_copy(update={"dictionaries": taps})) == {}


def test_the_manual_gives_the_bundled_verdicts():
    page = (ROOT / "docs/evidence.md").read_text(encoding="utf-8")
    printed = dict(re.findall(r"^\| `(\w+)` \| ([a-z ]+) \|", page, re.MULTILINE))
    assert printed == {study.name: judge(study).verdict for study in Atlas().studies.all()}
