import { useQueryClient } from "@tanstack/react-query";

import { token, tokenWanted } from "../browser/storage";

/** Appears when the server has refused a write for lack of its token. */
export function TokenForm() {
  const queries = useQueryClient();
  function keep(form: FormData) {
    token.set(String(form.get("token")).trim());
    tokenWanted.set(false);
    void queries.resetQueries({ queryKey: ["inspection"] });
  }
  return (
    tokenWanted.useValue() && (
      <form className="controls notice" action={keep}>
        This server's operator has a token for writing to it. Enter it once, and then try again.
        <input type="password" name="token" aria-label="Token" required pattern="\s*[ -~]+\s*" autoComplete="off" />
        <button className="primary">Keep it in this browser</button>
      </form>
    )
  );
}
