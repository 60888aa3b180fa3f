import type { Schemas } from "../api/client";

type Statement = Schemas["Statement"];

/** Concepts' names come in curly quotes, and are set in bold in their place. */
const withNames = (text: string) => text.split(/[“”]/).map((part, at) => (at % 2 ? <b key={at}>{part}</b> : part));

/** What the edges show, in sentences. Each leads to its place in the flow. */
export function CircuitStory({ story, onShow }: { story: Schemas["Story"]; onShow: (statement: Statement) => void }) {
  const parts = { "What appears at which depth": story.depth, "What feeds what": story.feeds };
  return (
    <div className="circuit-story">
      {Object.entries(parts).map(
        ([title, statements]) =>
          statements.length > 0 && (
            <section key={title} aria-label={title}>
              <h2>{title}</h2>
              <ul>
                {statements.map((statement) => (
                  <li key={statement.text} className={(statement.target ?? statement.source)?.track}>
                    <button title="Show it in the flow" onClick={() => onShow(statement)}>
                      {withNames(statement.text)}
                    </button>
                  </li>
                ))}
              </ul>
            </section>
          ),
      )}
    </div>
  );
}
