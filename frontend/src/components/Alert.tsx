export function Alert({ error }: { error?: Error | string | null | false }) {
  return error ? (
    <p className="error" role="alert">
      {typeof error === "string" ? error : error.message}
    </p>
  ) : null;
}
