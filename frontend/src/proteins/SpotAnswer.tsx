import type { ReactNode } from "react";
import { Link } from "react-router";

import type { Protein } from "../api/client";
import { Term } from "../components/Term";
import { probability } from "../format";
import { covers, type Finding } from "../sites/findings";
import { FindingTable } from "../sites/FindingTable";
import { Answer } from "./Answer";
import { spotName } from "./format";
import { distance } from "./geometry";
import type { ProteinLinks } from "./links";
import { contactChance, contactsOf } from "./mapGeometry";
import type { Numbering } from "./rulers";
import { useSharedSelection, type Spot } from "./selection";

interface Props {
  protein: Protein;
  numbering?: Numbering;
  spot: Spot;
  findings: Finding[];
  links: ProteinLinks;
  /** The features that fire there. */
  children: ReactNode;
}

function PairFacts({ protein: { contacts, ca }, spot }: Pick<Props, "protein" | "spot">) {
  const chance = contactChance(contacts, spot);
  const [one = [], other = []] = spot.map((at) => ca[at]);
  return (
    <p>
      The chance that they touch is <b>{chance === undefined ? "0.20 or less" : probability(chance)}</b>. Their Cα are{" "}
      {distance(one, other).toFixed(1)} Å apart in the fold.
    </p>
  );
}

function ResidueFacts({ protein, at }: { protein: Protein; at: number }) {
  const { select } = useSharedSelection();
  const partners = contactsOf(protein.contacts, at);
  return (
    <p className="partners">
      <Term name="Confidence" /> <b>{protein.plddt[at]?.toFixed(0)}</b>.{" "}
      {partners.length ? "It touches" : "It touches nothing far away in the sequence."}
      {partners.map((other) => (
        <button key={other} className="tool" onClick={() => select([at, other])}>
          {spotName(protein.sequence, [other])}
        </button>
      ))}
    </p>
  );
}

/** What is at the chosen residue or pair. */
export function SpotAnswer({ protein, numbering, spot, findings, links, children }: Props) {
  const [first = 0, second = first] = spot;
  const here = findings.filter((finding) => spot.every((at) => covers(finding, at)));
  const why = first !== second && (
    <Link className="button why" to={links.whyContact(spot)} title="Trace what makes, or fails to make, this contact">
      Why?
    </Link>
  );
  return (
    <Answer label="At the site" title={`At ${spotName(protein.sequence, spot, numbering)}`} choice="at" action={why}>
      {first === second ? <ResidueFacts protein={protein} at={first} /> : <PairFacts protein={protein} spot={spot} />}
      {here.length > 0 && <FindingTable sequence={protein.sequence} findings={here} all={findings} />}
      {children}
    </Answer>
  );
}
