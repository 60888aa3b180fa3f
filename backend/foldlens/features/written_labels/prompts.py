"""What a language model is asked: to name a feature from its evidence, then to pick out held-out sites by that name.

Purity and annotation density are never shown, so that they can check its answers.
"""

import hashlib
import json
from typing import Annotated, Any, NamedTuple, get_args

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from foldlens.features.label_records import (
    UNEXPLAINED,
    End,
    Evidence,
    EvidenceSite,
    Kind,
    PairCategory,
    ResidueCategory,
)

FEWEST_SITES = 2
_MAX_SITES = 10
_MAX_TOKENS = 8192  # For one reply, including any reasoning before it.

_FIELDS = (
    "A residue is shown in brackets among its neighbours, with its secondary structure, its solvent exposure, its "
    "contacts (those far in sequence in parentheses) and any known functional site."
)
_REPLY = (
    f'Reply in JSON. "label": at most twelve words, or "{UNEXPLAINED}" if the sites have nothing in common. '
    '"category": one of {}. "kind": "identity" if amino-acid type alone explains it, otherwise "concept".'
)
_TOPIC = ' "topic": what the label is chiefly about, one of {}.'
_OPENING = "You are a structural biologist. One feature of a protein folding model fires at the {} below."
_RESIDUE_QUESTION = (
    "Say what they have in common that most others lack, be it their amino-acid type or their place in the protein."
)
_PAIR_QUESTION = "Say what relation between residues it encodes."
_QUIZ_TASK = (
    "You are a structural biologist. Some of the numbered sites below fit the description, and the rest are at random. "
    f'{_FIELDS} Reply in JSON. "fitting": the numbers of those that fit.'
)


class Reply(BaseModel):
    model_config = ConfigDict(extra="forbid")


LabelText = Annotated[str, StringConstraints(strip_whitespace=True, min_length=3, max_length=120)]


class ResidueName(Reply):
    label: LabelText
    category: ResidueCategory
    kind: Kind


class PairName(Reply):
    label: LabelText
    category: PairCategory
    kind: Kind
    topic: ResidueCategory
    """Nearly every pair category is a geometry, so the two tracks can be compared only in the residues' categories."""


class Picks(Reply):
    # Bounded, because a small model that is held to an open list may never close it.
    fitting: Annotated[list[Annotated[int, Field(ge=1, le=_MAX_SITES)]], Field(max_length=_MAX_SITES)]


class Prompt(NamedTuple):
    feature: str
    dictionary: str
    task: str
    text: str
    reply: type[Reply]

    @property
    def key(self) -> str:
        """The same question of another dictionary has another key."""
        digest = hashlib.sha256(json.dumps([self.dictionary, self.task, self.text]).encode())
        return f"{self.feature}-{digest.hexdigest()[:24]}"

    def body(self, model: str) -> dict[str, Any]:
        """A request to `/chat/completions`."""
        schema = {"name": self.reply.__name__, "schema": self.reply.model_json_schema(), "strict": True}
        return {
            "model": model,
            "messages": [{"role": "system", "content": self.task}, {"role": "user", "content": self.text}],
            "max_completion_tokens": _MAX_TOKENS,
            "response_format": {"type": "json_schema", "json_schema": schema},
        }


def _describe_residue(end: End) -> str:
    parts = [f"{end.context} at {end.position}"]
    if end.shape:
        parts += [end.shape, f"{end.exposure}% exposed", f"{end.contacts} contacts ({end.far_contacts})"]
    return ", ".join(parts + [kind.replace("_", " ") for kind in end.known])


def _describe_site(site: EvidenceSite) -> str:
    if len(site.ends) == 1:
        return _describe_residue(site.ends[0])
    first, second = site.ends
    relation = [f"{second.position - first.position:+} in sequence"]
    if site.distance is not None:
        relation.append(f"{site.distance} Å apart")
    if site.relation:
        relation.append(site.relation)
    return f"{_describe_residue(first)} | {_describe_residue(second)} | {', '.join(relation)}"


def _naming_task(of_pairs: bool, swapped: bool) -> str:
    topics = ", ".join(get_args(ResidueCategory))
    geometries = ", ".join(get_args(PairCategory))
    question = _PAIR_QUESTION if of_pairs != swapped else _RESIDUE_QUESTION
    reply = _REPLY.format(geometries) + _TOPIC.format(topics) if of_pairs else _REPLY.format(topics)
    return " ".join([_OPENING.format("pairs of residues" if of_pairs else "residues"), question, _FIELDS, reply])


def can_name(evidence: Evidence) -> bool:
    return sum(site.role == "strong" for site in evidence.sites) >= FEWEST_SITES


def naming_prompt(feature: str, dictionary: str, evidence: Evidence, swapped: bool = False) -> Prompt:
    """If `swapped`, it has the same evidence and the other track's question."""
    lines = ["Of all its strong sites:", *(f"{share:.0%}: {name}" for name, share in evidence.profile.items())]
    for role in ("strong", "weak"):
        if sites := [site for site in evidence.sites if site.role == role]:
            lines += ["", f"Some {role} sites, each with its strength:"]
            lines += [f"{site.strength}: {_describe_site(site)}" for site in sites]
    of_pairs = feature.startswith("pair")
    reply = PairName if of_pairs else ResidueName
    return Prompt(feature, dictionary, _naming_task(of_pairs, swapped), "\n".join(lines), reply)


def _quiz_sites(feature: str, evidence: Evidence) -> list[EvidenceSite]:
    tested = [site for site in evidence.sites if site.role in ("held-out", "decoy")]
    return sorted(tested, key=lambda site: hashlib.sha256(f"{feature} {_describe_site(site)}".encode()).digest())


def quiz_prompt(feature: str, dictionary: str, evidence: Evidence, label: str) -> Prompt | None:
    """None if there are too few held-out sites to test the label on."""
    sites = _quiz_sites(feature, evidence)
    if sum(site.role == "decoy" for site in sites) < FEWEST_SITES or label == UNEXPLAINED:
        return None
    lines = [f"Description: {json.dumps(label, ensure_ascii=False)}", ""]
    lines += [f"{number}. {_describe_site(site)}" for number, site in enumerate(sites, 1)]
    return Prompt(feature, dictionary, _QUIZ_TASK, "\n".join(lines), Picks)


def balanced_accuracy(feature: str, evidence: Evidence, picks: Picks) -> float:
    right: dict[bool, list[bool]] = {True: [], False: []}
    for number, site in enumerate(_quiz_sites(feature, evidence), 1):
        fires = site.role == "held-out"
        right[fires].append((number in picks.fitting) == fires)
    return sum(sum(some) / len(some) for some in right.values()) / 2
