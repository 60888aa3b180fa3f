/** What stands in for data that has not come. */
export function Placeholder({ error, what }: { error: Error | null; what: string }) {
  return error ? (
    <p className="state error" role="alert">
      {error.message}
    </p>
  ) : (
    <p className="state">Loading {what}…</p>
  );
}
