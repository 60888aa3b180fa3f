import { useState, type ReactNode, type RefObject } from "react";

import type { Schemas } from "../api/client";
import { download, downloadSvg } from "../browser/downloads";
import { Alert } from "../components/Alert";
import { WriteButton } from "../components/WriteButton";
import type { Arranged } from "./arrangement";
import { useSaveView } from "./queries";

function CopyLink() {
  const [copied, setCopied] = useState<string>();
  // A browser lends its clipboard only to a page on HTTPS or on this machine. The address bar holds the same link.
  if (!isSecureContext) return null;
  return (
    <button
      type="button"
      onClick={() => navigator.clipboard.writeText(location.href).then(() => setCopied(location.href))}
    >
      {copied === location.href ? "Link copied" : "Copy link"}
    </button>
  );
}

interface Props {
  arranged: Arranged;
  /** As the server gave it. */
  graph: object;
  title: string;
  svg: RefObject<SVGSVGElement | null>;
  /** What an attribution graph was asked, which is saved with its view. */
  why?: Schemas["WhyAddress"];
  children?: ReactNode;
}

/** What can be done with a whole graph. */
export function GraphToolbar({ arranged: { arrangement, change }, graph, title, svg, why, children }: Props) {
  const [name, setName] = useState("");
  const save = useSaveView();
  return (
    <form
      className="controls graph-tools"
      onSubmit={(event) => {
        event.preventDefault();
        save.mutate(
          { name, arrangement: why ? { ...arrangement, why } : arrangement },
          { onSuccess: () => setName("") },
        );
      }}
    >
      {children}
      <button
        type="button"
        disabled={!arrangement.pinned.length}
        onClick={() => change(({ pinned }) => ({ nodes: pinned }))}
      >
        Keep only pinned
      </button>
      <CopyLink />
      <button type="button" onClick={() => downloadSvg("graph.svg", svg.current, title)}>
        Download SVG
      </button>
      <button
        type="button"
        onClick={() => download("graph.json", "application/json", JSON.stringify({ ...graph, arrangement }))}
      >
        Download JSON
      </button>
      <span className="saving">
        <input
          type="text"
          aria-label="The view's name"
          placeholder="The view's name"
          required
          maxLength={200}
          value={name}
          onChange={({ target }) => {
            setName(target.value);
            if (!save.isPending) save.reset();
          }}
        />
        <WriteButton disabled={save.isPending}>Save the view</WriteButton>
        <span className="muted" role="status">
          {save.isSuccess && "Saved."}
        </span>
      </span>
      <Alert error={save.error} />
    </form>
  );
}
