/** The residue or pair that the structure, the tracks and the map all point at. */
import { createContext, useContext, useMemo, useState, type ReactNode } from "react";

import { useView } from "../browser/view";

/** No position, a residue's, or a pair's two; from 0. */
export type Spot = number[];

interface Selection {
  hovered: Spot;
  selected: Spot;
  hover: (spot: Spot) => void;
  select: (spot: Spot) => void;
}

const NONE: Spot = [];
const SelectionContext = createContext<Selection>({
  hovered: [],
  selected: [],
  hover: () => undefined,
  select: () => undefined,
});

export const useSharedSelection = () => useContext(SelectionContext);

/** The URL holds it from 1, as in `at=12` or `at=12,40`. */
export function parseSpot(text: string, length: number): Spot {
  const spot = /^\d+(,\d+)?$/.test(text) ? text.split(",").map((position) => Number(position) - 1) : [];
  return spot.every((at) => at >= 0 && at < length) ? spot : [];
}

export function useSelection(length: number) {
  const text = useView().get("at") ?? "";
  return useMemo(() => parseSpot(text, length), [text, length]);
}

/** Without `selected`, only hovering is shared. Hovering draws again only the components that use it. */
export function SharedSelection({ selected, children }: { selected?: Spot; children: ReactNode }) {
  const view = useView();
  const [hovered, setHovered] = useState<Spot>([]);
  const selection = {
    hovered,
    selected: selected ?? NONE,
    hover: (spot: Spot) => setHovered((last) => (last.join() === spot.join() ? last : spot)),
    select: (spot: Spot) => selected && view.set({ at: spot.map((at) => at + 1).join() }),
  };
  return <SelectionContext value={selection}>{children}</SelectionContext>;
}
