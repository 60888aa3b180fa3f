import type { ReactNode } from "react";
import { Link } from "react-router";

import { useView } from "../browser/view";
import { Placeholder } from "../components/Placeholder";
import { useAnnotationForm } from "../components/SearchBox";
import { count } from "../format";
import { ProteinTable } from "../proteins/ProteinTable";
import { FeatureTable } from "./FeatureTable";
import { useMatches } from "./queries";
import "./features.css";

type Noun = "protein" | "feature";

interface FoundProps {
  noun: Noun;
  q: string;
  found: { items: unknown[]; total: number };
  children: ReactNode;
}

function Found({ noun, q, found: { items, total }, children }: FoundProps) {
  const { to } = useView();
  const heading = noun === "protein" ? "Proteins" : "Features";
  return (
    <section aria-label={`${heading} found`}>
      <h2>
        {heading}{" "}
        {total > items.length && (
          <small>
            the best {items.length} of <Link to={to(`/${noun}s`, { q })}>{count(total, noun)}</Link>
          </small>
        )}
      </h2>
      {children}
    </section>
  );
}

/** The best of the proteins and of the features that match. */
export function SearchResults({ q }: { q: string }) {
  const { data, error, isPlaceholderData } = useMatches(q);
  const annotate = useAnnotationForm();
  if (!data) return <Placeholder error={error} what="results" />;
  const { proteins, features } = data;
  const isFound = proteins.total + features.total > 0;
  return (
    <div className="results" aria-busy={isPlaceholderData}>
      <p role="status" className="muted">
        {isFound
          ? `${count(proteins.total, "protein")} and ${count(features.total, "feature")} in this atlas of ${data.model.name}.`
          : "Nothing in this atlas matches all those words. Try fewer, or only their first letters."}
      </p>
      <div className="columns roomy">
        {proteins.total > 0 && (
          <Found noun="protein" q={q} found={proteins}>
            <ProteinTable proteins={proteins.items} />
          </Found>
        )}
        {features.total > 0 && (
          <Found noun="feature" q={q} found={features}>
            <FeatureTable features={features.items} brief />
          </Found>
        )}
      </div>
      <p className="controls muted">
        The atlas holds only some proteins. Any other can be read from its sequence, accession or PDB id.
        <button className="annotate" onClick={() => annotate(isFound ? "" : q)}>
          {isFound ? "Annotate a protein" : `Annotate “${q}”`}
        </button>
      </p>
    </div>
  );
}

/** For a list of one kind: a link to the matches of the other kind, if there are any. */
export function AlsoFound({ noun, q }: { noun: Noun; q: string }) {
  const { to } = useView();
  const total = useMatches(q).data?.[`${noun}s`].total;
  return total ? <Link to={to(`/${noun}s`, { q })}>Also {count(total, noun)}</Link> : null;
}
