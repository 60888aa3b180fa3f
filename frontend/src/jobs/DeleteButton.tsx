import { Alert } from "../components/Alert";
import { WriteButton } from "../components/WriteButton";
import { useDelete } from "./submissions";

/** Removes a job and its experiments from the server, and from this browser's lists. */
export function DeleteButton({ job, name }: { job: string; name: string }) {
  const remove = useDelete(job);
  return (
    <>
      <WriteButton
        aria-label={`Delete ${name}`}
        disabled={remove.isPending}
        onClick={() => confirm(`Delete ${name} and its experiments from the server?`) && remove.mutate()}
      >
        Delete
      </WriteButton>
      <Alert error={remove.error} />
    </>
  );
}
