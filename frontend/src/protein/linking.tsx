/** The residue or pair that the structure, the tracks and the map all point at. */
import { createContext, useContext, useMemo, useState, type ReactNode } from "react";

import { useView } from "../view";

/** No position, a residue's, or a pair's two; from 0. */
export type Spot = number[];

interface Link {
  hovered: Spot;
  selected: Spot;
  hover: (spot: Spot) => void;
  select: (spot: Spot) => void;
}

const NONE: Spot = [];
const LinkContext = createContext<Link>({ hovered: [], selected: [], hover: () => undefined, select: () => undefined });

export const useLink = () => useContext(LinkContext);

/** The URL holds it from 1, as in `at=12` or `at=12,40`. */
export function useSelection(length: number) {
  const text = useView().get("at") ?? "";
  return useMemo(() => {
    const spot = /^\d+(,\d+)?$/.test(text) ? text.split(",").map((position) => Number(position) - 1) : [];
    return spot.every((at) => at >= 0 && at < length) ? spot : [];
  }, [text, length]);
}

/** Without `selected`, only hovering is linked. Hovering draws again only the components that use the link. */
export function Linked({ selected, children }: { selected?: Spot; children: ReactNode }) {
  const view = useView();
  const [hovered, setHovered] = useState<Spot>([]);
  const link = {
    hovered,
    selected: selected ?? NONE,
    hover: (spot: Spot) => setHovered((last) => (last.join() === spot.join() ? last : spot)),
    select: (spot: Spot) => selected && view.set({ at: spot.map((at) => at + 1).join() }),
  };
  return <LinkContext value={link}>{children}</LinkContext>;
}
