import type { Schemas } from "../api/client";
import { useView } from "../browser/view";
import { Alert } from "../components/Alert";
import { percent } from "../format";
import { downloadFigure, GREY, LETTER_WIDTH, sentences, useModelCredit } from "../proteins/figures";
import { withoutId } from "../proteins/format";
import type { Scale } from "../proteins/painting";
import { ExampleSketch } from "./ExampleSketch";
import { useTraces } from "./queries";

type Feature = Schemas["FeatureReply"];

const FIGURE = { columns: 4, width: 220, height: 140, caption: 36 };

function gridFigure({ examples }: Feature, traces: Map<string, number[][]>, scale: Scale) {
  const { width } = FIGURE;
  const height = FIGURE.height + FIGURE.caption;
  const letters = Math.floor(width / LETTER_WIDTH) - 2;
  const drawing = examples.map((example, at) => {
    const name = withoutId(example.protein, example.name);
    const corner = [width * (at % FIGURE.columns), height * Math.floor(at / FIGURE.columns)];
    return (
      <g key={example.protein} transform={`translate(${corner.join(" ")})`} textAnchor="middle">
        <svg width={width} height={FIGURE.height} color={GREY}>
          <ExampleSketch trace={traces.get(example.protein) ?? []} example={example} scale={scale} behind="white" />
        </svg>
        <text x={width / 2} y={height - 26}>
          {name.length > letters ? `${name.slice(0, letters - 1)}…` : name}
        </text>
        <text x={width / 2} y={height - 12} fill={GREY}>
          {example.protein}
        </text>
      </g>
    );
  });
  return {
    width: width * Math.max(2, Math.min(FIGURE.columns, examples.length)),
    height: height * Math.ceil(examples.length / FIGURE.columns),
    drawing,
    legend: { scales: [scale] },
  };
}

/** The proteins in which a feature fires most strongly, each with its site lit. */
export function ExampleGrid({ feature, chosen, scale }: { feature: Feature; chosen: string; scale: Scale }) {
  const view = useView();
  const credit = useModelCredit();
  const { data, error } = useTraces(feature.id);
  const traces = new Map(data?.items.map(({ protein, ca }) => [protein, ca]));
  const caption = sentences(`${feature.label} (${feature.id}), on its strongest proteins`, credit);
  return (
    <section aria-label="Strongest proteins" className="examples">
      <div className="plot-heading">
        <h2>Where it fires most strongly</h2>
        <button
          className="tool"
          disabled={!data}
          onClick={() => downloadFigure(`${feature.id}-proteins`, { ...gridFigure(feature, traces, scale), caption })}
        >
          Download SVG
        </button>
      </div>
      <Alert error={error} />
      <div className={feature.examples.length > 4 ? "example-grid dense" : "example-grid"}>
        {feature.examples.map((example) => {
          const { protein, name } = example;
          const trace = traces.get(protein);
          return (
            <button
              key={protein}
              aria-pressed={protein === chosen}
              title={name}
              onClick={() => view.set({ protein, whole: undefined })}
            >
              <span className="example-sketch">
                {trace && <ExampleSketch trace={trace} example={example} scale={scale} behind="var(--panel)" />}
              </span>
              <b>{withoutId(protein, name)}</b>
              <span className="muted">
                {protein} ·{" "}
                <span title="Its strongest activation here, as a share of its overall max">
                  strength {percent(example.max / feature.max)}
                </span>
              </span>
            </button>
          );
        })}
      </div>
    </section>
  );
}
