/** What the page's address asks. Positions count from 1. */
import type { Schemas } from "../../api/client";

export type Address = Schemas["WhyAddress"];
export type Target = Partial<Pick<Schemas["GraphQuestion"], "contact" | "around" | "call" | "feature" | "site">>;
export type Call = Schemas["Site"] | Schemas["Region"];

const NAMES = ["submission", "contact", "site", "type", "around", "feature", "at"] as const;

export function readAddress(get: (name: string) => string | undefined): Address {
  return { protein: get("protein") ?? "", ...Object.fromEntries(NAMES.map((name) => [name, get(name)])) };
}

export const asksSomething = ({ contact, site, around, feature }: Address) => !!(contact ?? site ?? around ?? feature);

function positions(text: string, counts: number[], length: number, example: string) {
  const found = text.split(/[-,]/).map(Number);
  if (!/^\d+([-,]\d+)*$/.test(text) || !counts.includes(found.length))
    throw new Error(`"${text}" cannot be read as positions. Write them as in ${example}.`);
  if (found.some((position) => position < 1 || position > length))
    throw new Error(`"${text}" is not on this protein, whose positions run from 1 to ${length}.`);
  return found;
}

const stretch = (start: number, end: number) => Array.from({ length: end - start + 1 }, (_, at) => start + at);

/** The call that the address names, if the atlas has made it. */
export function callAt({ site, type }: Address, calls: Call[]) {
  return calls.find((call) => (!type || call.type === type) && call.start <= Number(site) && Number(site) <= call.end);
}

/** The part of an address that asks about the contacts that a call makes. */
export function contactsOf(call: Call): { contact?: string; around?: string } {
  if ("partner" in call && call.partner) return { contact: `${call.start}-${call.partner}` };
  return { around: `${call.start}-${call.end}` };
}

/** It throws, with words for the reader, if the address makes no sense on a protein of this length. */
export function targetOf(address: Omit<Address, "protein">, length: number, call?: Call): Target {
  const { contact, site, around, feature, at } = address;
  if (contact) return { contact: positions(contact, [2], length, "contact=7-20") as [number, number] };
  if (feature) return { feature, ...(at && { site: positions(at, [1, 2], length, "at=7 or at=7-20") as [number] }) };
  // Only a head's call has a remainder. A sparse detector's is the sum of its features, which leaves nothing to trace.
  if (call && call.remainder !== null) return { call: { type: call.type, position: call.start } };
  if (call) return targetOf(contactsOf(call), length);
  const [start = 1, end = start] = positions(
    site ?? around ?? "",
    site ? [1] : [1, 2],
    length,
    "site=7 or around=7-20",
  );
  return { around: stretch(Math.min(start, end), Math.max(start, end)) };
}

/** Whether a graph is the answer to this target on this sequence. */
export function answers(graph: Schemas["AttributionGraph"], sequence: string, target: Target) {
  const same = (name: keyof Target) => JSON.stringify(graph.question[name]) === JSON.stringify(target[name] ?? null);
  return graph.sequence === sequence && (["contact", "around", "call", "feature", "site"] as const).every(same);
}
