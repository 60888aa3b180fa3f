import { Fragment } from "react";
import { Link } from "react-router";

import type { Schemas } from "../api/client";
import { useView } from "../browser/view";
import { percent } from "../format";
import { withoutId } from "../proteins/format";
import { overview, type Finding } from "./findings";
import { phrasesOf, type Phrase } from "./summary";

const MOST_PHRASES = 4;
const AND = new Intl.ListFormat("en-GB");

function Phrases({ phrases }: { phrases: Phrase[] }) {
  const shown = phrases.slice(0, MOST_PHRASES);
  const items = [...shown.map(({ what }) => what), ...(phrases.length > shown.length ? ["more"] : [])];
  return AND.formatToParts(items).map(({ value }, at) => {
    // The parts are a phrase and what joins it to the next, in turn.
    const phrase = shown[at / 2];
    return (
      <Fragment key={at}>
        {phrase ? <b>{value}</b> : value}
        {phrase?.where && ` (${phrase.where})`}
      </Fragment>
    );
  });
}

interface Props {
  sequence: string;
  findings: Finding[];
  /** Whether the atlas looked for anything on this protein. */
  searched: boolean;
  relatives: Schemas["Neighbour"][];
}

/** What was found, in a sentence or two. */
export function FindingSummary({ sequence, findings, searched, relatives }: Props) {
  const { to } = useView();
  const of = (origin: Finding["origin"]) =>
    phrasesOf(
      sequence,
      overview(findings).filter((finding) => finding.origin === origin),
    );
  const predicted = of("predicted");
  const known = of("known").map(({ what }) => ({ what, where: "" }));
  const nearest = relatives.find(({ alignment }) => alignment);
  return (
    <p className="summary">
      {predicted.length > 0 ? (
        <>
          The model's features predict <Phrases phrases={predicted} />.
        </>
      ) : (
        searched && "No domain or site is predicted, of the kinds that this atlas looks for."
      )}{" "}
      {known.length > 0 && (
        <>
          {predicted.length > 0 ? "Also on record" : "On record"}: <Phrases phrases={known} />.{" "}
        </>
      )}
      {nearest?.alignment && (
        <>
          Nearest relative here:{" "}
          <Link to={to(`/proteins/${nearest.id}`)}>{withoutId(nearest.id, nearest.name) || nearest.id}</Link> (
          {percent(nearest.alignment.identity)} identical where they align).
        </>
      )}
    </p>
  );
}
