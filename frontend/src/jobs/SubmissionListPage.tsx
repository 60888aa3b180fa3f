import { Link } from "react-router";

import { submissions, type Submitted } from "../browser/storage";
import { useView } from "../browser/view";
import { Alert } from "../components/Alert";
import { WriteButton } from "../components/WriteButton";
import { JobStatus } from "./JobStatus";
import { useProgress } from "./queries";
import { useDelete } from "./submissions";

function Entry({ entry: { id, name, model, created } }: { entry: Submitted }) {
  const { to } = useView();
  const { data: job, error } = useProgress(id);
  const remove = useDelete(id);
  return (
    <tr>
      <td>
        <Link to={to(`/submissions/${id}`)}>{name}</Link>
      </td>
      <td className="minor">{model}</td>
      <td className="minor">{new Date(created).toLocaleString()}</td>
      <td>{job?.status === "done" ? "Done" : <JobStatus job={job} error={error} />}</td>
      <td className="number">
        <WriteButton
          aria-label={`Delete ${name}`}
          disabled={remove.isPending}
          onClick={() => confirm(`Delete ${name} and its experiments from the server?`) && remove.mutate()}
        >
          Delete
        </WriteButton>
        <Alert error={remove.error} />
      </td>
    </tr>
  );
}

export function SubmissionListPage() {
  const { to } = useView();
  const entries = submissions.useValue();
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
        <table>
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
    </div>
  );
}
