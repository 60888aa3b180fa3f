import { Link } from "react-router";

import { submissions, type Submitted } from "../browser/storage";
import { useView } from "../browser/view";
import { count } from "../format";
import { DeleteButton } from "./DeleteButton";
import { ExperimentList } from "./ExperimentLinks";
import { useAtlasExperiments } from "./experiments";
import { JobStatus } from "./JobStatus";
import { useKeptExperiments } from "./keptExperiments";
import { useProgress } from "./queries";
import "./jobs.css";

function Entry({ entry: { id, name, model, created } }: { entry: Submitted }) {
  const { to } = useView();
  const { data: job, error } = useProgress(id);
  const experiments = useKeptExperiments().filter(({ parent }) => parent === id).length;
  return (
    <tr>
      <td className="name">
        <Link to={to(`/submissions/${id}`)}>{name}</Link>
        {experiments > 0 && <span className="muted"> · {count(experiments, "experiment")}</span>}
      </td>
      <td className="minor">{model}</td>
      <td className="minor">{new Date(created).toLocaleString()}</td>
      <td className="status">{job?.status === "done" ? "Done" : <JobStatus job={job} error={error} />}</td>
      <td className="delete">
        <DeleteButton job={id} name={name} />
      </td>
    </tr>
  );
}

export function SubmissionListPage() {
  const { to } = useView();
  const entries = submissions.useValue();
  const others = useAtlasExperiments().filter(({ parent }) => !parent);
  return (
    <div className="narrow">
      <title>Submissions · foldlens</title>
      <h1>Submissions</h1>
      <p className="muted">
        Only this browser has this list. The server lists none, and gives each to whoever has its address.
      </p>
      {entries.length === 0 ? (
        <p className="state">
          None yet. <Link to={to("/annotate")}>Annotate a protein</Link>.
        </p>
      ) : (
        <table className="submissions">
          <thead>
            <tr>
              <th>Submission</th>
              <th className="minor">Model</th>
              <th className="minor">Sent</th>
              <th colSpan={2}>Status</th>
            </tr>
          </thead>
          <tbody>
            {entries.map((entry) => (
              <Entry key={entry.id} entry={entry} />
            ))}
          </tbody>
        </table>
      )}
      {others.length > 0 && (
        <section className="wide" aria-label="Experiments on other proteins">
          <h2>Experiments on other proteins</h2>
          <ExperimentList experiments={others} />
        </section>
      )}
    </div>
  );
}
