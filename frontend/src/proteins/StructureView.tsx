import { useEffect, useEffectEvent, useMemo, useRef, useState, type KeyboardEvent } from "react";

import type { Protein } from "../api/client";
import { downloadPicture, sentences, useModelCredit } from "./figures";
import { spotName } from "./format";
import { labelPlaces, labelsOf } from "./labels";
import { MARKED, type Painting } from "./painting";
import { useSharedSelection } from "./selection";
import type { Scene } from "./solids";
import type { Viewer } from "./viewer";
import "./proteins.css";

/** A page's width at 300 dots an inch. */
const PICTURE_PIXELS = 2400;
/** The width that a picture's legend and labels are laid out for. */
const PICTURE_WIDTH = 600;
const TURNS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

interface Props {
  protein: Protein;
  painting: Painting;
  /** Residues to point out whatever is painted, such as a variant's; from 0. */
  marked?: number[];
  /** For its picture: what the structure is, if it is not simply the model's fold of the protein. */
  caption?: string;
}

/** The same array for as long as it holds the same residues, so that a caller need not keep one. */
function useResidues(residues: number[]) {
  const text = JSON.stringify(residues);
  return useMemo(() => JSON.parse(text) as number[], [text]);
}

/** Each label, with its centre on a view of this size. */
function placedLabels(viewer: Viewer, scene: Scene, width: number, height: number) {
  const labels = labelsOf(scene);
  const shares = labels.map(({ point }) => viewer.project(point));
  const places = labelPlaces(shares.map(({ x, y }) => ({ x: x * width, y: y * height })));
  return places.map((place, at) => ({ ...place, text: labels[at]?.text }));
}

function savePicture(viewer: Viewer, scene: Scene, caption: string) {
  const { protein, painting, selected, marked } = scene;
  const picture = viewer.picture(PICTURE_PIXELS);
  const size = { width: PICTURE_WIDTH, height: (PICTURE_WIDTH * picture.height) / picture.width };
  const drawing = (
    <svg {...size} fontWeight="bold" stroke="white" strokeWidth={3} paintOrder="stroke">
      <image {...size} href={picture.toDataURL()} />
      {placedLabels(viewer, scene, size.width, size.height).map(({ text, x, y }) => (
        <text key={text} x={x} y={y} dy="0.35em" textAnchor="middle">
          {text}
        </text>
      ))}
    </svg>
  );
  const marks = [selected, ...marked.map((at) => [at])].flatMap((spot) => spotName(protein.sequence, spot) || []);
  const keys = [...(painting.keys ?? []), ...(marks.length ? [{ name: marks.join(", "), colour: MARKED }] : [])];
  const figure = { ...size, drawing, caption, legend: { scales: painting.scales, keys } };
  return downloadPicture(`${protein.id}-structure`, figure, PICTURE_PIXELS / PICTURE_WIDTH);
}

export function StructureView({ protein, painting, caption, ...props }: Props) {
  const element = useRef<HTMLDivElement>(null);
  const labels = useRef<HTMLDivElement>(null);
  const [viewer, setViewer] = useState<Viewer>();
  const [drawn, setDrawn] = useState<Scene>();
  const [failure, setFailure] = useState<Error>();
  const [saving, setSaving] = useState(false);
  const credit = useModelCredit();
  const selection = useSharedSelection();
  const selected = useResidues(selection.selected);
  const marked = useResidues(props.marked ?? []);
  const scene = useMemo(() => ({ protein, painting, selected, marked }), [protein, painting, selected, marked]);
  const shownLabels = drawn ? labelsOf(drawn) : [];

  const onHover = useEffectEvent(selection.hover);
  const onClick = useEffectEvent(selection.select);
  // Labels follow every frame of a drag, which is too often to draw them through React.
  const placeLabels = useEffectEvent(() => {
    if (!viewer || !drawn || !labels.current) return;
    const { children, offsetWidth, offsetHeight } = labels.current;
    placedLabels(viewer, drawn, offsetWidth, offsetHeight).forEach(({ x, y }, at) =>
      children[at]?.setAttribute("style", `left: ${x}px; top: ${y}px`),
    );
  });

  useEffect(() => {
    const target = element.current as HTMLDivElement;
    const created = import("./viewer").then(({ createViewer }) =>
      createViewer(target, {
        hover: (spot) => onHover(spot),
        click: (spot) => onClick(spot),
        draw: () => placeLabels(),
      }),
    );
    created.then(setViewer, setFailure);
    return () =>
      void created.then(
        (made) => made.dispose(),
        () => undefined,
      );
  }, []);

  useEffect(() => {
    let current = true;
    viewer?.show(scene).then(() => current && setDrawn(scene), setFailure);
    return () => void (current = false);
  }, [viewer, scene]);

  useEffect(() => viewer?.highlight(selection.hovered), [viewer, selection.hovered]);
  useEffect(() => placeLabels(), [drawn]);

  function turn(event: KeyboardEvent) {
    const steps = TURNS[event.key];
    if (!steps) return;
    event.preventDefault();
    viewer?.turn(...steps);
  }
  async function save(from: Viewer) {
    setSaving(true);
    // The page shows that it is at work before the large drawing holds it up.
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    await savePicture(from, scene, sentences(protein.id, caption, painting.title, credit)).catch(setFailure);
    setSaving(false);
  }
  return (
    <div className="structure" aria-busy={!failure && drawn !== scene}>
      <div
        ref={element}
        className="canvas"
        role="img"
        tabIndex={0}
        aria-label={`Structure of ${protein.id}`}
        aria-description="Drag it, or press the arrow keys, to turn it."
        onKeyDown={turn}
      />
      <div ref={labels} className="residue-labels" aria-hidden>
        {shownLabels.map(({ text }) => (
          <span key={text}>{text}</span>
        ))}
      </div>
      {failure && (
        <p className="state">The 3D view cannot be drawn ({failure.message}). The rest of the page still works.</p>
      )}
      {!failure && !drawn && <p className="state">Drawing the structure…</p>}
      {!failure && drawn && viewer && (
        <div className="structure-tools">
          <button className="tool" onClick={viewer.reset}>
            Reset view
          </button>
          <button className="tool" title="High resolution, with its legend" onClick={() => saving || void save(viewer)}>
            {saving ? "Drawing…" : "Download PNG"}
          </button>
        </div>
      )}
    </div>
  );
}
