import { useEffect } from "react";
import { Link, Navigate } from "react-router";

import type { Schemas } from "../api/client";
import { useView } from "../browser/view";
import { EntryBox } from "./EntryBox";
import { Gallery } from "./Gallery";
import { OpeningStructure } from "./OpeningStructure";
import { useAtlases, useGallery } from "./queries";
import "./home.css";

function WhichModel({ model: { name, architecture, folded_by: folder } }: { model: Schemas["ModelInfo"] }) {
  return (
    <>
      The model here is <b>{name}</b>
      {architecture === "sapling" && ", a small one built like ESMFold. Its features are not ESMFold's"}
      {folder && `, which reads sequence alone. The structures are ${folder.name}'s`}.
    </>
  );
}

function FirstStory() {
  const { to } = useView();
  const story = useGallery().data?.stories[0];
  return (
    <p className="first-story">
      {story && (
        <>
          New here? Start with a short story: <Link to={to(`/stories/${story.name}`)}>{story.title}</Link>
        </>
      )}
    </p>
  );
}

function Home() {
  const model = useAtlases().current?.manifest.provenance.model;
  // Mol* is the slowest thing to arrive, so it is sent for before there is a structure. Its view reports a failure.
  useEffect(() => void import("../proteins/viewer").catch(() => undefined), []);
  return (
    <div className="home">
      <title>foldlens</title>
      <div className="hero">
        <div>
          <h1>See what a folding model knows about a protein</h1>
          <p className="lead">
            foldlens splits what the model computes into named features, such as a zinc site or a pair of strands, and
            paints them on the protein's structure. {model && <WhichModel model={model} />}
          </p>
          <EntryBox />
          <FirstStory />
        </div>
        <OpeningStructure />
      </div>
      <Gallery />
    </div>
  );
}

export function HomePage() {
  const view = useView();
  const q = view.get("q");
  return q ? <Navigate replace to={view.to("/search", { q })} /> : <Home />;
}
