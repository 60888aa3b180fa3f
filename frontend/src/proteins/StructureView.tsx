import { useEffect, useEffectEvent, useRef, useState } from "react";

import type { Protein } from "../api/client";
import type { Painting } from "./painting";
import { useSharedSelection } from "./selection";
import type { Viewer } from "./viewer";

interface Props {
  protein: Protein;
  painting: Painting;
  /** Residues to point out whatever is painted, such as a variant's; from 0. */
  marked?: number[];
}

export function StructureView({ protein, painting, marked = [] }: Props) {
  const element = useRef<HTMLDivElement>(null);
  const [viewer, setViewer] = useState<Viewer>();
  const [drawn, setDrawn] = useState<Painting>();
  const [failure, setFailure] = useState<Error>();
  const { hovered, selected, hover, select } = useSharedSelection();
  const onHover = useEffectEvent(hover);
  const onClick = useEffectEvent(select);

  useEffect(() => {
    const target = element.current as HTMLDivElement;
    const created = import("./viewer").then(({ createViewer }) =>
      createViewer(target, { hover: (spot) => onHover(spot), click: (spot) => onClick(spot) }),
    );
    created.then(setViewer, setFailure);
    return () =>
      void created.then(
        (made) => made.dispose(),
        () => undefined,
      );
  }, []);

  useEffect(() => {
    viewer?.show(protein, painting).then(() => setDrawn(painting), setFailure);
  }, [viewer, protein, painting]);

  useEffect(() => viewer?.mark("hovered", hovered), [viewer, hovered]);
  const pointedOut = JSON.stringify([...selected, ...marked]);
  useEffect(() => viewer?.mark("selected", JSON.parse(pointedOut) as number[]), [viewer, pointedOut, drawn]);

  return (
    <div
      className="structure"
      role="img"
      aria-label={`Structure of ${protein.id}`}
      aria-busy={!failure && drawn !== painting}
    >
      <div ref={element} className="canvas" />
      {failure ? (
        <p className="state">The 3D view cannot be drawn ({failure.message}). The rest of the page still works.</p>
      ) : (
        !drawn && <p className="state">Drawing the structure…</p>
      )}
    </div>
  );
}
