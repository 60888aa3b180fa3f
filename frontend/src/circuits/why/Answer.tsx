import { Notes } from "../../components/Notes";
import type { Graph } from "./drawing";

interface Props {
  graph: Graph;
  onPoint: (nodes: string[]) => void;
  onChoose: (nodes: string[]) => void;
}

/** The outcome, and the steps to it. A step lights its nodes' sites, and chooses them in the graph. */
export function Answer({ graph, onPoint, onChoose }: Props) {
  const [outcome, ...steps] = graph.answer;
  return (
    <section className="why-answer" aria-label="The answer">
      <p>{outcome?.text}</p>
      <ol>
        {steps.map(({ stage, text, nodes }) => (
          <li key={stage}>
            {nodes.length === 0 ? (
              <span className="step">
                <b>{stage}</b> <span className="muted">{text}</span>
              </span>
            ) : (
              <button
                className="step"
                onMouseEnter={() => onPoint(nodes)}
                onMouseLeave={() => onPoint([])}
                onFocus={() => onPoint(nodes)}
                onBlur={() => onPoint([])}
                onClick={() => onChoose(nodes)}
              >
                <b>{stage}</b> <span>{text}</span>
              </button>
            )}
          </li>
        ))}
      </ol>
      <Notes notes={graph.notes} className="muted small" />
    </section>
  );
}
