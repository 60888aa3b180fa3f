/** What stands beside the flow: the chosen link's edges, the chosen concept's features, and the strongest links. */
import { useState } from "react";
import { Link } from "react-router";

import type { Schemas } from "../api/client";
import { useView } from "../browser/view";
import { Placeholder } from "../components/Placeholder";
import { FeatureLink } from "../features/FeatureLink";
import { count, percent } from "../format";
import { MAX_NODES } from "./arrangement";
import { EdgeTable } from "./EdgeList";
import { nodeKey, nodeName, touches } from "./flow";
import { useConcept, useLinkEdges, type LinkQuestion } from "./queries";

const FEATURES_AT_FIRST = 5;
const LINKS_AT_ONCE = 10;

export function NoEdges({ why }: { why: string }) {
  return (
    <section aria-label="Edges of the link">
      <h2>Its edges</h2>
      <p className="muted">{why} Choose another link, or fewer filters.</p>
    </section>
  );
}

export function LinkEdges({ link, name }: { link: LinkQuestion; name?: string }) {
  const { to } = useView();
  const { data, error, hasNextPage, isFetchingNextPage, fetchNextPage } = useLinkEdges(link);
  if (!data) return <Placeholder error={error} what="edges" />;
  const total = data.pages[0]?.total ?? 0;
  if (total === 0) return <NoEdges why="None passes the verdict and weight filters." />;
  const edges = data.pages.flatMap(({ items }) => items);
  const nodes = [...new Set(edges.flatMap(({ source, target }) => [source, target]))].slice(0, MAX_NODES);
  return (
    <section aria-label="Edges of the link">
      <h2>{name}</h2>
      <p className="muted">
        The heaviest {edges.length} of {count(total, "edge")} ·{" "}
        <Link to={to("/graph", { nodes: nodes.join() })}>as a graph</Link>
      </p>
      <EdgeTable edges={edges} />
      {hasNextPage && (
        <button className="more" disabled={isFetchingNextPage} onClick={() => fetchNextPage()}>
          {isFetchingNextPage ? "Loading…" : "More edges"}
        </button>
      )}
    </section>
  );
}

export function ConceptFeatures({ node }: { node: string }) {
  const { to } = useView();
  const { data, error } = useConcept(node);
  const [all, setAll] = useState(false);
  if (!data) return <Placeholder error={error} what="features" />;
  const { features, total, partners } = data;
  const [tap, ...concept] = node.split(":");
  const nodes = [...features.map(({ id }) => id), ...partners].join();
  return (
    <section aria-label="Features of the concept">
      <h2>
        {concept.join(":")} <small>{tap}</small>
      </h2>
      <p className="muted">
        {count(total, "feature")} · <Link to={to("/graph", { nodes })}>open as a graph</Link>, with their{" "}
        {count(partners.length, "strongest partner")}
        {features.length < total && ` (it holds the strongest ${features.length})`}
      </p>
      {features.slice(0, all ? undefined : FEATURES_AT_FIRST).map(({ id, label }) => (
        <p key={id} className="entry">
          {label} <FeatureLink id={id} />
        </p>
      ))}
      {!all && features.length > FEATURES_AT_FIRST && (
        <button className="more" onClick={() => setAll(true)}>
          More features
        </button>
      )}
    </section>
  );
}

interface LinksProps {
  links: Schemas["Link"][];
  node?: string;
  chosen?: Schemas["Link"];
  onChoose: (link: Schemas["Link"]) => void;
}

export function HeaviestLinks({ links, node, chosen, onChoose }: LinksProps) {
  const [listed, setListed] = useState(LINKS_AT_ONCE);
  const own = links.filter((link) => !node || touches(link, node));
  return (
    <section aria-label="Heaviest links">
      <h2>
        Heaviest links <small>by their share of the weight into their track and block</small>
      </h2>
      {own.length === 0 && <p className="muted">This concept has none. Choose another, or fewer filters.</p>}
      <table className="choices">
        <tbody>
          {own.slice(0, listed).map((link) => (
            <tr key={nodeKey(link.source) + nodeKey(link.target)}>
              <td>
                <button
                  aria-pressed={link === chosen}
                  title={`${nodeKey(link.source)} → ${nodeKey(link.target)}`}
                  onClick={() => onChoose(link)}
                >
                  <span className={link.source.track}>{nodeName(link.source)}</span>
                  <br />→ <span className={link.target.track}>{nodeName(link.target)}</span>
                </button>
              </td>
              <td className="number">
                {percent(link.share)}
                <br />
                <span className="muted small">{count(link.edges, "edge")}</span>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {own.length > listed && (
        <button className="more" onClick={() => setListed(listed + 4 * LINKS_AT_ONCE)}>
          More links
        </button>
      )}
    </section>
  );
}
