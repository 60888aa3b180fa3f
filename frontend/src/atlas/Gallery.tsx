import type { ReactNode } from "react";
import { Link } from "react-router";

import type { Schemas } from "../api/client";
import { useView } from "../browser/view";
import { Placeholder } from "../components/Placeholder";
import { count, percent, probability } from "../format";
import { BackboneSketch } from "./BackboneSketch";
import { featureName, proteinName } from "./names";
import { useGallery } from "./queries";

interface CardProps {
  to: string;
  title: string;
  subject: Pick<Schemas["GuidedStory"], "protein" | "drawing">;
  /** Its last line. */
  children: ReactNode;
}

function Card({ to, title, subject: { protein, drawing }, children }: CardProps) {
  return (
    <Link className="card" to={to}>
      <BackboneSketch drawing={drawing} />
      <b>{title}</b>
      <span className="subject" title={proteinName(protein)}>
        {proteinName(protein)}
      </span>
      <span className="muted">{children}</span>
    </Link>
  );
}

function Shelf({ title, note, children }: { title: string; note: ReactNode; children: ReactNode[] }) {
  return (
    children.length > 0 && (
      <section aria-label={title}>
        <h2>{title}</h2>
        <p className="muted">{note}</p>
        <div className="cards">{children}</div>
      </section>
    )
  );
}

function describeFeature({ track, block, label_score: score }: Schemas["Feature"]) {
  const depth = track === "lm" ? `Language model, layer ${block}` : `Trunk, block ${block}`;
  return score === null ? depth : `${depth} · label fits ${percent(score)}`;
}

export function Gallery() {
  const { to } = useView();
  const { data, error } = useGallery();
  if (!data) return <Placeholder error={error} what="the gallery" />;
  const { calls, examples, stories, features, model } = data;
  return (
    <>
      <Shelf
        title="Domains and sites that it finds"
        note={
          <>
            Predicted from sequence by {model.name}'s features, and lit on the fold. These are among the surest.{" "}
            <Link to={to("/proteins")}>All proteins</Link>
          </>
        }
      >
        {calls.map((call) => (
          <Card
            key={call.name}
            to={to(`/proteins/${call.protein.id}`, { finding: `${call.start}-${call.end}` })}
            title={call.name}
            subject={call}
          >
            Predicted, probability {probability(call.probability)}
          </Card>
        ))}
      </Shelf>
      <Shelf
        title="Features that it has learned"
        note={
          <>
            Each is lit on a protein where it fires strongly. <Link to={to("/features")}>All features</Link>
          </>
        }
      >
        {examples.flatMap((example) => {
          const feature = features[example.feature];
          return feature ? (
            <Card key={feature.id} to={to(`/features/${feature.id}`)} title={featureName(feature)} subject={example}>
              {describeFeature(feature)}
            </Card>
          ) : (
            []
          );
        })}
      </Shelf>
      <Shelf
        title="Guided stories"
        note={
          <>
            A few steps each, told from this atlas's own data. <Link to={to("/evidence")}>Evidence</Link> says how far
            the method can be trusted.
          </>
        }
      >
        {stories.map((story) => (
          <Card key={story.name} to={to(`/stories/${story.name}`)} title={story.title} subject={story}>
            {count(story.steps.length, "step")}
          </Card>
        ))}
      </Shelf>
    </>
  );
}
