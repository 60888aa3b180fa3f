import { Link, useLocation } from "react-router";

import { useAtlasExperiments } from "./experiments";
import { forget, type Experiment, type Scope } from "./keptExperiments";
import { unfinished, useProgress } from "./queries";
import "./jobs.css";

function ExperimentLink({ experiment, isOwn }: { experiment: Experiment; isOwn: boolean }) {
  const { id, title, protein, address } = experiment;
  const { data: job } = useProgress(id);
  const { pathname } = useLocation();
  const isOnThisPage = isOwn && address.startsWith(`${pathname}?`);
  const name = isOwn ? title : `${protein}: ${title}`;
  return (
    <li>
      {isOnThisPage ? <a href={`#experiment-${id}`}>{name}</a> : <Link to={address}>{name}</Link>}
      {job && unfinished(job) && <progress aria-label={`${name} is ${job.status}`} value={job.progress || undefined} />}
      {job && !unfinished(job) && job.status !== "done" && <span className="muted">{job.status}</span>}
      {!isOnThisPage && (
        <button aria-label={`Take ${name} off this list`} title="Take it off this list" onClick={() => forget(id)}>
          ×
        </button>
      )}
    </li>
  );
}

/** Those of another protein than `protein` are named with theirs. */
export function ExperimentList({ experiments, protein }: { experiments: Experiment[]; protein?: string }) {
  return (
    <ul className="experiment-list">
      {experiments.map((experiment) => (
        <ExperimentLink key={experiment.id} experiment={experiment} isOwn={experiment.protein === protein} />
      ))}
    </ul>
  );
}

/** A line for the top of a protein's page, which leads to all that is open or running on it and on its batch. */
export function ExperimentLinks({ protein, parent }: Scope) {
  const experiments = useAtlasExperiments().filter(
    (experiment) => experiment.parent === parent && (parent !== undefined || experiment.protein === protein),
  );
  return (
    experiments.length > 0 && (
      <nav className="experiment-links" aria-label="Your experiments">
        <span className="muted">Your experiments</span>
        <ExperimentList experiments={experiments} protein={protein} />
      </nav>
    )
  );
}
