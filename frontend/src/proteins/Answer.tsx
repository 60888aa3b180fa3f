import type { ReactNode } from "react";

import { useView } from "../browser/view";

interface Props {
  /** The card's accessible name. */
  label: string;
  title: ReactNode;
  /** The name in the URL that holds the choice. */
  choice: "finding" | "feature" | "at";
  /** Beside the title, where it never scrolls out of sight. */
  action?: ReactNode;
  children: ReactNode;
}

/** What the page says about something that was chosen. */
export function Answer({ label, title, choice, action, children }: Props) {
  const view = useView();
  const close = () => view.set({ [choice]: undefined });
  return (
    <section className="answer" aria-label={label} onKeyDown={({ key }) => key === "Escape" && close()}>
      <div className="heading">
        <h2 aria-live="polite">{title}</h2>
        {action}
        <button className="tool" aria-label={`Close: ${label.toLowerCase()}`} onClick={close}>
          ×
        </button>
      </div>
      <div className="body" tabIndex={0}>
        {children}
      </div>
    </section>
  );
}
