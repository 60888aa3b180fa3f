import { useEffect, useMemo, useRef, useState, type MouseEvent } from "react";
import { useNavigate } from "react-router";

import type { Schemas } from "../api/client";
import { useDark } from "../browser/screen";
import { useView } from "../browser/view";
import { useGraph } from "../circuits/queries";
import { Placeholder } from "../components/Placeholder";
import { count } from "../format";
import { useFeatureMap, type Facets } from "./queries";

const PIXELS = 700;
const MARGIN = 14;
const REACH = 0.03;

type Point = { id: string; x: number; y: number };

function usePoints(map: Schemas["MapReply"], track: string) {
  return useMemo(
    () => map.ids.flatMap((id, at) => (id.startsWith(track) ? [{ id, x: map.x[at] ?? 0, y: map.y[at] ?? 0 }] : [])),
    [map, track],
  );
}

function TrackMap({ track, every, found }: { track: string; every: Schemas["MapReply"]; found: Schemas["MapReply"] }) {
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
    const place = (share: number) => MARGIN + share * (PIXELS - 2 * MARGIN);
    context.clearRect(0, 0, PIXELS, PIXELS);
    for (const [points, colour] of [
      [all, dark ? "#3a4250" : "#d5dae1"],
      [matching, getComputedStyle(context.canvas).color],
    ] as const) {
      const side = Math.max(1.5, Math.min(8, 220 / Math.sqrt(points.length)));
      context.fillStyle = colour;
      for (const { x, y } of points) context.fillRect(place(x) - side / 2, place(y) - side / 2, side, side);
    }
  }, [all, matching, dark, canvas]);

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
        <figcaption>
          <b className={track}>{track}</b>{" "}
          <span className="muted">
            {matching.length.toLocaleString("en")} of {count(all.length, "feature")}
          </span>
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
          <TrackMap key={track} track={track} every={every.data} found={found.data} />
        ))}
      </div>
      <p className="muted">
        Features that write in similar directions lie together (t-SNE, so the axes and long distances mean nothing).
        Click one to open it.
      </p>
    </section>
  );
}
