/** Calls for the tests. */
import type { Region, Site } from "./findings";

export const site = (type: Site["type"], start: number, fields: Partial<Site> = {}): Site => ({
  type,
  start,
  end: start,
  score: 0.9,
  plddt: 80,
  partner: null,
  partner_score: null,
  partner_source: null,
  check: null,
  features: [],
  remainder: null,
  ligand: null,
  group: null,
  ...fields,
});

export const region = (name: string, start: number, end: number): Region => ({
  type: "domain",
  name,
  pfam: null,
  start,
  end,
  score: 0.95,
  features: [],
  remainder: 0,
});
