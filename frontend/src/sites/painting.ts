import type { Protein } from "../api/client";
import { distance } from "../proteins/geometry";
import { activationScale, mergedKeys, type Painting, type Span } from "../proteins/painting";
import { isCalledSite, partnerOf, spansOf, type Finding } from "./findings";

/** The farthest apart that the Cα of two bonded cysteines can be, in Å. */
const BONDING_REACH = 7.5;
/** The farthest that a ligand's Cα can be from its ion, in Å. A histidine's or a glutamate's is at about 7. */
const LIGAND_REACH = 8;
const FEWEST_LIGANDS = 3;
const ION = { name: "Ion, drawn at the centre of its ligands", colour: "rgb(110, 118, 130)" };
/** More names than this would hide the structure. */
const MOST_LABELS = 12;
const PAIR_PROBABILITY = activationScale(1, "Probability");

const length = ({ start, end }: Span) => end - start + 1;
/** From 0. */
const positions = (span: Span) => Array.from({ length: length(span) }, (_, at) => span.start - 1 + at);

/** Why a cysteine's bond to its partner cannot be drawn on this structure, if it cannot. */
export function whyNoBond({ ca }: Protein, { parts: [first] }: Finding) {
  const { start } = first;
  const partner = partnerOf(first);
  if (partner === null) return undefined;
  const one = ca[start - 1];
  const other = ca[partner - 1];
  const pair = `C${start} and C${partner}`;
  if (!one?.length || !other?.length) return `${pair} are not both observed in this structure, so no bond is drawn.`;
  const apart = distance(one, other);
  return apart > BONDING_REACH
    ? `The Cα of ${pair} are ${apart.toFixed(1)} Å apart in this structure, so no bond is drawn.`
    : undefined;
}

function bondEnds({ parts: [first] }: Finding) {
  const partner = partnerOf(first);
  return partner === null ? undefined : { i: first.start - 1, j: partner - 1 };
}

/** The model folds no ion. One is drawn only where this structure brings a site's ligands round one point. */
function ionOf({ ca }: Protein, { parts }: Finding) {
  const ligands = parts.flatMap((part) => (isCalledSite(part) && part.group !== null ? positions(part) : []));
  const points = ligands.map((at) => ca[at] ?? []);
  if (ligands.length < FEWEST_LIGANDS || points.some((point) => point.length === 0)) return [];
  const point = [0, 1, 2].map((axis) => points.reduce((sum, one) => sum + (one[axis] ?? 0), 0) / points.length);
  return points.every((one) => distance(one, point) <= LIGAND_REACH) ? [{ point, ligands, colour: ION.colour }] : [];
}

/** A family's later copies go by the colour of its first. */
export function keysOf(findings: Finding[]) {
  const isFirst = (one: Finding) =>
    findings.find(({ name, origin }) => name === one.name && origin === one.origin) === one;
  return mergedKeys(findings.filter(isFirst));
}

/** Each finding in its own colour, the shorter over the longer. A bond is a rod if it is within reach. */
export function paintFindings(protein: Protein, findings: Finding[]): Painting {
  const colours = new Array<string | undefined>(protein.sequence.length).fill(undefined);
  const values = new Array<number | undefined>(protein.sequence.length).fill(undefined);
  const spans = findings.flatMap((finding) => spansOf(finding).map((span) => ({ span, finding })));
  for (const { span, finding } of spans.toSorted((a, b) => length(b.span) - length(a.span))) {
    const part = finding.parts.find(({ start }) => start === span.start);
    for (const at of positions(span)) {
      colours[at] = finding.colour;
      values[at] = part && "score" in part ? part.score : undefined;
    }
  }
  const rods = findings.flatMap((finding) => {
    const ends = bondEnds(finding);
    const scale = { title: finding.name, max: 1, colour: () => finding.colour };
    return ends && !whyNoBond(protein, finding) ? [{ ...ends, value: 1, scale }] : [];
  });
  const ions = findings.flatMap((finding) => ionOf(protein, finding));
  return {
    scales: [],
    keys: [...keysOf(findings), ...(ions.length > 0 ? [ION] : [])],
    ions,
    values,
    colours,
    rods,
    beads: spans.flatMap(({ span }) => (length(span) === 1 ? positions(span) : [])),
  };
}

/** One finding alone. A disulfide's pair has a probability of its own, which goes on the map. */
export function paintChosen(protein: Protein, finding: Finding): Painting {
  const [first] = finding.parts;
  const ends = bondEnds(finding);
  const value = isCalledSite(first) && first.partner_score;
  const painting = paintFindings(protein, [finding]);
  return {
    ...painting,
    labelled: (painting.beads ?? []).length <= MOST_LABELS ? painting.beads : undefined,
    pairs: ends && value ? [{ ...ends, value, scale: PAIR_PROBABILITY }] : undefined,
    lit: spansOf(finding),
  };
}
