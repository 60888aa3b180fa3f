/** An attribution graph as the chart draws it: residues at the top, and what they are to explain at the bottom. */
import type { Protein, Schemas } from "../../api/client";
import { trackOf } from "../../features/ids";
import { capitalised, probability } from "../../format";
import { activationScale, paintActivations, type Painting } from "../../proteins/painting";
import type { Drawing, DrawnEdge, DrawnNode } from "../layout";
import type { Direction } from "../NodeActions";

export type Graph = Schemas["AttributionGraph"];
export type GraphNode = Schemas["GraphNode"];

const TARGET = "target";
const IN_A_ROW = 5;
const ASKED = { title: "Asked about", max: 1, colour: () => "rgb(26, 110, 220)" };
const FEW_SITES = 12;

export const siteName = (sequence: string, site: number[]) => site.map((at) => `${sequence[at - 1]}${at}`).join("–");
export const figureOf = (value: number) => `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(2)}`;
export const effectOf = ({ measured, attribution }: GraphNode) => measured ?? attribution;
export const hueOf = ({ kind, tap }: GraphNode) => (kind === "feature" ? trackOf(tap) : kind);
export const unitOf = ({ target }: Graph) => (target.kind === "feature" ? "pre-activation" : "log-odds");

/** Of a contact. A fold lists only those whose probability is over 0.2. */
export function chanceOf({ contacts: { i, j, values } }: Protein, site: number[]) {
  return values.find((_, at) => i[at] === Math.min(...site) && j?.[at] === Math.max(...site));
}

function rowName(tap: string) {
  const [track, block] = tap.split(".");
  if (block === undefined) return tap === "heads" ? "Attention heads" : "Sequence";
  return track === "lm" ? `Language model, layer ${block}` : `Block ${block}`;
}

/** By as much of its label as holds at its sites, or else by what is true at the strongest. */
export function nodeWords(node: GraphNode) {
  const here = capitalised(node.description.split(";")[0]?.split(", ").slice(1).join(", ") ?? "");
  if (node.kind === "residue") return here;
  if (node.kind !== "feature" || node.label_fits === true) return node.label;
  return (
    node.label_here ?? (node.label_fits === false || node.label === "unexplained" ? `Unnamed. ${here}` : node.label)
  );
}

/** The nodes that the answer names, and each row's strongest others. */
export function shownAtFirst({ nodes, answer }: Graph) {
  const named = new Set(answer.flatMap((step) => step.nodes));
  const ranked = nodes
    .filter(({ kind }) => kind !== "remainder")
    .toSorted((a, b) => +named.has(b.id) - +named.has(a.id) || Math.abs(effectOf(b)) - Math.abs(effectOf(a)));
  const isKept = (node: GraphNode) =>
    ranked.filter(({ tap }) => rowName(tap) === rowName(node.tap)).indexOf(node) < IN_A_ROW;
  return ranked.filter(isKept).map(({ id }) => id);
}

export function neighboursOf({ edges }: Graph, nodes: string[], direction: Direction) {
  const near = direction === "in" ? "target" : "source";
  return edges
    .filter((edge) => nodes.includes(edge[near]))
    .toSorted((a, b) => Math.abs(b.weight) - Math.abs(a.weight))
    .map((edge) => (direction === "in" ? edge.source : edge.target));
}

function targetNode({ target, sequence, value }: Graph, depth: number): DrawnNode {
  const [first = [], ...more] = target.sites;
  const several = target.kind === "call" ? `${first}–${more.at(-1)}` : `${target.sites.length} sites`;
  return {
    id: TARGET,
    heading: target.sites.length === 1 ? siteName(sequence, first) : several,
    figure: figureOf(value),
    label: target.probability === null ? (target.feature ?? "") : `Probability ${probability(target.probability)}`,
    hue: "outcome",
    depth,
    band: 0,
    fixed: true,
  };
}

export function drawingOf(graph: Graph, shown: string[]): Drawing {
  const rows = [...new Set(graph.taps.map(rowName))];
  const depthOf = ({ tap }: GraphNode) => rows.indexOf(rowName(tap));
  const nodes = graph.nodes
    .filter(({ id }) => shown.includes(id))
    .toSorted((a, b) => (a.sites[0]?.[0] ?? Infinity) - (b.sites[0]?.[0] ?? Infinity));
  const unit = unitOf(graph);
  // The last row has no edges of its own: all that its nodes give goes straight to the target.
  const direct = nodes
    .filter((node) => depthOf(node) === rows.length - 1)
    .map(({ id, attribution }): DrawnEdge => ({ source: id, target: TARGET, weight: attribution, unit }));
  const drawn = nodes.map((node): DrawnNode => ({
    id: node.id,
    heading: node.sites[0] ? siteName(graph.sequence, node.sites[0]) : "The rest",
    figure: figureOf(effectOf(node)),
    label: nodeWords(node),
    hue: hueOf(node),
    depth: depthOf(node),
    band: 0,
  }));
  return {
    direction: "down",
    nodes: [...drawn, targetNode(graph, rows.length)],
    edges: [...graph.edges.map((edge) => ({ ...edge, unit })), ...direct],
    depthName: (depth) => rows[depth] ?? "Outcome",
  };
}

/** Some nodes' sites, by the size of their effect, with the target's in blue. A residue lies on the map's diagonal. */
export function paintNodes(protein: Protein, graph: Graph, nodes: GraphNode[], title: string): Painting {
  const sites = nodes
    .flatMap((node) =>
      node.sites.map(([i, j = i], at) => {
        const effect = node.kind === "residue" ? effectOf(node) : (node.site_attributions[at] ?? 0);
        return { i, j, value: Math.abs(effect) };
      }),
    )
    .toSorted((a, b) => b.value - a.value);
  const scale = activationScale(sites[0]?.value || 1, title);
  const activations = {
    i: sites.map(({ i }) => i),
    j: sites.map(({ j }) => j),
    values: sites.map(({ value }) => value),
  };
  const lit = paintActivations(protein, activations, scale);
  const isLit = (a: number, b: number) => sites.some(({ i, j }) => (i === a && j === b) || (i === b && j === a));
  const asked = graph.target.sites
    .filter(([i, j = i]) => !isLit(i, j))
    .map(([i, j = i]) => ({ i: i - 1, j: j - 1, value: 1, scale: ASKED }));
  const askedResidues = new Set(asked.flatMap(({ i, j }) => [i, j]));
  const named = [
    ...(graph.target.sites.length === 1 ? graph.target.sites : []),
    ...nodes.map(({ sites }) => sites[0] ?? []),
  ];
  const lone = [...(lit.pairs ?? []), ...(asked.length <= FEW_SITES ? asked : [])].filter(({ i, j }) => i === j);
  return {
    ...lit,
    scales: sites.length ? [scale] : [],
    keys: [{ name: ASKED.title, origin: graph.target.description, colour: ASKED.colour() }],
    colours: lit.colours.map((colour, at) => colour ?? (askedResidues.has(at) ? ASKED.colour() : undefined)),
    pairs: [...(lit.pairs ?? []), ...asked],
    rods: [...(lit.rods ?? []), ...asked.slice(0, 5 * FEW_SITES)],
    labelled: [...new Set(named.flat())].slice(0, FEW_SITES).map((position) => position - 1),
    beads: lone.map(({ i }) => i),
  };
}
