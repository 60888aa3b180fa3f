import { scaleDiverging } from "d3-scale";
import { interpolateRdBu } from "d3-scale-chromatic";
import { useEffect, useRef, useState, type MouseEvent } from "react";

import type { Schemas } from "../api/client";
import { isRepeatedClick } from "../components/WriteButton";
import { signed } from "../format";

const CELL = 12;
const ENTROPY = 36;
const LIMIT = 12;
const colour = scaleDiverging([-LIMIT, 0, LIMIT], interpolateRdBu).clamp(true);

/** Every substitution's score, under each position's entropy. */
export function Landscape({ scores, onChoose }: { scores: Schemas["Landscape"]; onChoose: (variant: string) => void }) {
  const { sequence, alphabet, llr, entropy } = scores;
  const canvas = useRef<HTMLCanvasElement>(null);
  const [hovered, setHovered] = useState("");
  const width = CELL * sequence.length;
  const height = CELL * alphabet.length;

  useEffect(() => {
    const context = canvas.current?.getContext("2d");
    if (!context) return;
    llr.forEach((ratios, row) =>
      ratios.forEach((ratio, at) => {
        context.fillStyle = ratio === null ? "#888" : alphabet[row] === sequence[at] ? "#222" : colour(ratio);
        context.fillRect(at, row, 1, 1);
      }),
    );
  }, [llr, alphabet, sequence]);

  function cell({ nativeEvent: { offsetX, offsetY } }: MouseEvent) {
    const at = Math.floor(offsetX / CELL);
    const row = Math.floor(offsetY / CELL);
    const ratio = llr[row]?.[at];
    return ratio == null || alphabet[row] === sequence[at]
      ? undefined
      : { name: `${sequence[at]}${at + 1}${alphabet[row]}`, ratio };
  }

  return (
    <figure className="landscape">
      <div className="rows">
        <div className="letters" style={{ paddingTop: ENTROPY }}>
          {[...alphabet].map((letter) => (
            <div key={letter}>{letter}</div>
          ))}
        </div>
        <div className="scroll" tabIndex={0} role="group" aria-label="Landscape">
          <svg width={width} height={ENTROPY} role="img" aria-label="Entropy by position">
            {entropy.map((nats, at) => {
              const tall = ((ENTROPY - 2) * nats) / Math.log(alphabet.length);
              return <rect key={at} x={CELL * at + 1} y={ENTROPY - 2 - tall} width={CELL - 2} height={tall} />;
            })}
          </svg>
          <canvas
            ref={canvas}
            role="img"
            aria-label="Substitution scores"
            width={sequence.length}
            height={alphabet.length}
            style={{ width, height }}
            onMouseMove={(event) => {
              const found = cell(event);
              setHovered(found ? `${found.name}: ${signed(found.ratio)}` : "");
            }}
            onClick={(event) => {
              const found = cell(event);
              if (found && !isRepeatedClick(event)) onChoose(found.name);
            }}
          />
          <svg width={width} height={26} aria-hidden>
            {[...sequence].map((letter, at) => (
              <g key={at} transform={`translate(${CELL * (at + 0.5)} 0)`} textAnchor="middle">
                <text y={10}>{letter}</text>
                {at % 10 === 9 && <text y={22}>{at + 1}</text>}
              </g>
            ))}
          </svg>
        </div>
      </div>
      <figcaption className="legend">
        <span>Log-likelihood ratio −{LIMIT}</span>
        <span
          className="ramp"
          style={{
            background: `linear-gradient(to right, ${[-1, -0.5, 0, 0.5, 1].map((share) => colour(share * LIMIT)).join()})`,
          }}
        />
        <span>+{LIMIT}. Black is the wild type. Bars are entropy, from 0 to 3 nats.</span>
        <output>{hovered}</output>
      </figcaption>
    </figure>
  );
}
