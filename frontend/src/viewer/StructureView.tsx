import { useEffect, useRef, useState } from "react";

import type { Protein } from "../api/client";
import type { Painting } from "../painting";
import type { Viewer } from "./viewer";

interface Props {
  protein: Protein;
  painting: Painting;
  /** Must keep its identity: a new one makes a new viewer. */
  onHover: (residue?: number) => void;
}

export function StructureView({ protein, painting, onHover }: Props) {
  const element = useRef<HTMLDivElement>(null);
  const [viewer, setViewer] = useState<Viewer>();
  const [drawn, setDrawn] = useState<Painting>();
  const [failure, setFailure] = useState<Error>();

  useEffect(() => {
    const target = element.current as HTMLDivElement;
    const created = import("./viewer").then(({ createViewer }) => createViewer(target, onHover));
    created.then(setViewer, setFailure);
    return () => void created.then((made) => made.dispose(), () => undefined);
  }, [onHover]);

  useEffect(() => {
    viewer?.show(protein, painting).then(() => setDrawn(painting), setFailure);
  }, [viewer, protein, painting]);

  return (
    <div className="structure" role="img" aria-label={`Structure of ${protein.id}`} aria-busy={drawn !== painting}>
      <div ref={element} className="canvas" />
      {failure ? (
        <p className="state">The 3D view cannot be drawn ({failure.message}). The rest of the page still works.</p>
      ) : (
        !drawn && <p className="state">Drawing the structure…</p>
      )}
    </div>
  );
}
