import type { ReactNode } from "react";

import type { Schemas } from "../api/client";
import { ProteinTable } from "./ProteinTable";

interface Props {
  text: string;
  proteins: Schemas["ProteinEntry"][];
  /** The way to fold the text itself, which comes second. */
  children: ReactNode;
}

export function NamedProteins({ text, proteins, children }: Props) {
  return (
    <section aria-label="Proteins of that name">
      <h2>
        Proteins named “{text}” <small>in this atlas</small>
      </h2>
      <ProteinTable proteins={proteins} />
      <div className="controls">{children}</div>
    </section>
  );
}
