"""The manual's `sh` examples, and a folder in which they can run."""

import csv
import re
import shlex
from pathlib import Path

import gemmi
import numpy as np

from foldlens.atlas.atlas import Atlas
from foldlens.proteins.input_files import read_corpus
from tests.samples import UBIQUITIN

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def examples(page):
    """The arguments of each `foldlens` command."""
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    return [words[1:] for line in lines if (words := shlex.split(line, comments=True))[:1] == ["foldlens"]]


def cache_as(cache, repository, commit, folder):
    """Have the hub's cache answer for a repository with the files of a folder."""
    home = cache / f"models--{repository.replace('/', '--')}"
    for name in ("refs", "snapshots"):
        (home / name).mkdir(parents=True)
    (home / "refs/main").write_text(commit)
    (home / "snapshots" / commit).symlink_to(folder)


def write_inputs(folder, count):
    """The bundled atlas's shortest proteins. Its predictions stand in for structures, and every label is made up."""
    atlas = Atlas()
    random = np.random.default_rng(0)
    # The shortest of the human set are peptides with no fold, on which a study of structure has nothing to measure.
    human = {one.id for one in read_corpus([Path(__file__).parents[1] / "corpus/human.fasta"]).proteins}
    long_enough = [(name, one) for name, one in atlas.proteins.sequences() if len(one) >= 25 and name not in human]
    proteins = sorted(long_enough, key=lambda row: len(row[1]))[:count]
    (folder / "protein.fasta").write_text(f">ubiquitin\n{UBIQUITIN}\n")
    (folder / "structures").mkdir()
    for name, _ in proteins:
        structure = gemmi.read_structure_string(atlas.proteins.folded(name).mmcif)
        (folder / "structures" / f"{name}.pdb").write_text(
            structure.make_pdb_string(gemmi.PdbWriteOptions(minimal=True))
        )

    def write(name, header, rows):
        with (folder / name).open("w", newline="") as file:
            csv.writer(file, delimiter="\t" if name.endswith("tsv") else ",").writerows([header.split(","), *rows])

    sites = [
        [name, f"ACT_SITE {random.integers(1, 25)}" * bool(at % 5), one] for at, (name, one) in enumerate(proteins)
    ]
    for name in ("uniprot.tsv", "m-csa.tsv"):
        write(name, "Entry,Active site,Sequence", sites)
    changes = [
        [one, f"{one[at]}{at + 1}{'W' if one[at] == 'A' else 'A'}", at % 2] for _, one in proteins for at in (3, 4)
    ]
    write("clinvar.csv", "sequence,variant,pathogenic", changes)
    write("scans.csv", "sequence,variant,score", changes)
    write("classes.csv", "sequence,ec", [[one, f"{1 + at % 2}.1.1.1"] for at, (_, one) in enumerate(proteins)])
