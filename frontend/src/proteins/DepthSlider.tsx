import { useState } from "react";

import { useAtlases } from "../atlas/queries";
import { useView } from "../browser/view";
import { Term } from "../components/Term";

const block = (tap: string) => Number(tap.split(".")[1]);

/** Orders taps as the model computes them. */
export const byDepth = (a: string, b: string) =>
  Number(b.startsWith("lm")) - Number(a.startsWith("lm")) || block(a) - block(b);

/** The language model's tapped layers, and then the trunk's tapped blocks. The URL holds the chosen one's name. */
export function useDepth() {
  const taps = Object.keys(useAtlases().current?.manifest.dictionaries ?? {});
  const nameOf = (tap: string) => `${tap.startsWith("lm") ? "layer" : "block"} ${block(tap)}`;
  const names = [...new Set(taps.toSorted(byDepth).map(nameOf))];
  const asked = names.indexOf(useView().get("depth") ?? "");
  const at = asked < 0 ? names.length - 1 : asked;
  const here = taps.filter((tap) => nameOf(tap) === names[at]);
  return {
    names,
    at,
    taps: here,
    last: at === names.length - 1,
    block: names[at]?.startsWith("block") ? block(here[0] ?? "") : undefined,
  };
}

export function DepthSlider() {
  const view = useView();
  const { names, at } = useDepth();
  // The URL follows the thumb a moment late.
  const [moved, setMoved] = useState<{ from: number; to: number }>();
  if (moved && moved.from !== at) setMoved(undefined);
  const shown = moved?.to ?? at;
  return (
    names.length > 1 && (
      <label className="depth">
        <Term name="Depth" />
        <input
          type="range"
          min={0}
          max={names.length - 1}
          value={shown}
          aria-valuetext={names[shown]}
          onChange={({ target }) => {
            setMoved({ from: at, to: target.valueAsNumber });
            view.set({ depth: names[target.valueAsNumber] }, true);
          }}
        />
        <b>{names[shown]?.replace("layer", "lm")}</b>
      </label>
    )
  );
}
