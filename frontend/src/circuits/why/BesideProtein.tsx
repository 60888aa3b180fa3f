import type { ReactNode } from "react";

import type { Protein } from "../../api/client";
import { PaintedProtein } from "../../proteins/PaintedProtein";
import type { Painting } from "../../proteins/painting";
import { PairMap } from "../../proteins/PairMap";
import { SharedSelection } from "../../proteins/selection";

/** The page's frame: the structure and the map stay in view beside its children. */
export function BesideProtein({
  protein,
  painting,
  children,
}: {
  protein: Protein;
  painting: Painting;
  children: ReactNode;
}) {
  return (
    <div className="why">
      {children}
      <aside aria-label="The structure and the pair map">
        <SharedSelection>
          <PaintedProtein protein={protein} painting={painting} />
          <PairMap
            name={protein.id}
            length={protein.sequence.length}
            contacts={protein.contacts}
            pairs={painting.pairs}
          />
        </SharedSelection>
      </aside>
    </div>
  );
}
