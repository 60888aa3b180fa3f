import { useEffect, useMemo, useRef, useState, type MouseEvent } from "react";
import { useNavigate } from "react-router";

import type { Schemas } from "../api/client";
import { useDark } from "../browser/screen";
import { useView } from "../browser/view";
import { useGraph } from "../circuits/queries";
import { Placeholder } from "../components/Placeholder";
import { count } from "../format";
import { downloadFigure, sentences, useModelCredit } from "../proteins/figures";
import { useFeatureMap, type Facets } from "./queries";

const PIXELS = 700;
const MARGIN = 14;
const REACH = 0.03;
const PALE = "#d5dae1";
const ON_PAPER: Record<string, string> = { single: "#0b7261", pair: "#6d3fc0", lm: "#1d5fb4" };
const MEANING =
  "Features that write in similar directions lie together (t-SNE, so the axes and long distances mean nothing).";

type Point = { id: string; x: number; y: number };

const place = (share: number) => MARGIN + share * (PIXELS - 2 * MARGIN);
const sideOf = (points: Point[]) => Math.max(1.5, Math.min(8, 220 / Math.sqrt(points.length)));

function mapFigure(groups: { name: string; colour: string; points: Point[] }[]) {
  const drawing = groups.map(({ name, colour, points }) => (
    <path
      key={name}
      d={points.map(({ x, y }) => `M${place(x).toFixed(1)} ${place(y).toFixed(1)}h0`).join("")}
      stroke={colour}
      strokeWidth={sideOf(points)}
      strokeLinecap="square"
    />
  ));
  return { width: PIXELS, height: PIXELS, drawing, legend: { scales: [], keys: groups } };
}

function usePoints(map: Schemas["MapReply"], track: string) {
  return useMemo(
    () => map.ids.flatMap((id, at) => (id.startsWith(track) ? [{ id, x: map.x[at] ?? 0, y: map.y[at] ?? 0 }] : [])),
    [map, track],
  );
}

interface Props {
  track: string;
  every: Schemas["MapReply"];
  found: Schemas["MapReply"];
  facets: Facets;
}

function TrackMap({ track, every, found, facets }: Props) {
  const credit = useModelCredit();
  const all = usePoints(every, track);
  const matching = usePoints(found, track);
  const canvas = useRef<HTMLCanvasElement>(null);
  const dark = useDark();
  const navigate = useNavigate();
  const { to } = useView();
  const [hovered, setHovered] = useState<Point>();
  const named = useGraph(hovered ? [hovered.id] : []).data?.nodes.find(({ id }) => id === hovered?.id);

  useEffect(() => {
    const context = canvas.current?.getContext("2d");
    if (!context) return;
    context.clearRect(0, 0, PIXELS, PIXELS);
    for (const [points, colour] of [
      [all, dark ? "#3a4250" : PALE],
      [matching, getComputedStyle(context.canvas).color],
    ] as const) {
      const side = sideOf(points);
      context.fillStyle = colour;
      for (const { x, y } of points) context.fillRect(place(x) - side / 2, place(y) - side / 2, side, side);
    }
  }, [all, matching, dark, canvas]);

  function save() {
    const filters = Object.entries(facets).flatMap(([name, value]) =>
      value || value === 0 ? `${name}: ${value}` : [],
    );
    const figure = mapFigure([
      { name: `All ${count(all.length, `${track} feature`)}`, colour: PALE, points: all },
      { name: `Matching ${filters.join("; ") || "anything"}`, colour: ON_PAPER[track] ?? PALE, points: matching },
    ]);
    downloadFigure(`${track}-map`, { ...figure, caption: sentences(MEANING, credit) });
  }

  function nearest({ nativeEvent: { offsetX, offsetY }, currentTarget }: MouseEvent) {
    const [x = 0, y = 0] = [offsetX, offsetY].map(
      (offset) => ((offset * PIXELS) / currentTarget.clientWidth - MARGIN) / (PIXELS - 2 * MARGIN),
    );
    let best: Point | undefined;
    let reach = REACH;
    for (const point of matching) {
      const distance = Math.hypot(point.x - x, point.y - y);
      if (distance < reach) {
        best = point;
        reach = distance;
      }
    }
    return best;
  }
  return (
    all.length > 0 && (
      <figure className="atlas-map">
        <figcaption className="plot-heading">
          <span>
            <b className={track}>{track}</b>{" "}
            <span className="muted">
              {matching.length.toLocaleString("en")} of {count(all.length, "feature")}
            </span>
          </span>
          <button className="tool" onClick={save}>
            Download SVG
          </button>
        </figcaption>
        <canvas
          ref={canvas}
          className={track}
          style={{ cursor: hovered && "pointer" }}
          width={PIXELS}
          height={PIXELS}
          role="img"
          aria-label={`Map of ${track} features`}
          onMouseMove={(event) => setHovered(nearest(event))}
          onMouseLeave={() => setHovered(undefined)}
          onClick={(event) => {
            const point = nearest(event);
            if (point) void navigate(to(`/features/${point.id}`));
          }}
        />
        <output>
          {hovered && (
            <>
              <span className={`id ${track}`}>{hovered.id}</span> {named?.label}
            </>
          )}
        </output>
      </figure>
    )
  );
}

/** Every feature, with those that the search finds in colour. */
export function FeatureMap({ facets }: { facets: Facets }) {
  const every = useFeatureMap({ q: "" });
  const found = useFeatureMap(facets);
  if (!every.data || !found.data) return <Placeholder error={every.error ?? found.error} what="the map" />;
  return (
    <section aria-label="Map">
      <div className="columns">
        {["single", "pair", "lm"].map((track) => (
          <TrackMap key={track} track={track} every={every.data} found={found.data} facets={facets} />
        ))}
      </div>
      <p className="muted">{MEANING} Click one to open it.</p>
    </section>
  );
}
