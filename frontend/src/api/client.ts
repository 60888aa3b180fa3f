import createClient from "openapi-fetch";

import { token, tokenWanted } from "../stored";
import type { components, paths } from "./schema";

export type Schemas = components["schemas"];
export type Activations = Schemas["Activations"];
export type Track = Schemas["Feature"]["track"];
export type Category = NonNullable<Schemas["Feature"]["category"]>;
export type Route = NonNullable<paths["/api/flow"]["get"]["parameters"]["query"]>["route"];
export type Protein = Omit<Schemas["ProteinReply"], "model">;

export const client = createClient<paths>();

client.use({
  onRequest({ request }) {
    if (request.method !== "GET" && token.get()) request.headers.set("Authorization", `Bearer ${token.get()}`);
  },
  onResponse({ response }) {
    if (response.status === 401) tokenWanted.set(true);
  },
});

/** The server's own refusal, which asking again will not change. */
export class ApiError extends Error {}

export async function unwrap<Data>(
  request: Promise<{ data?: Data; error?: { detail?: string }; response: Response }>,
): Promise<Data> {
  const { data, error, response } = await request.catch(() => {
    throw new Error("The server is not answering. Check that `foldlens serve` is running, then reload.");
  });
  if (!response.ok) throw new (response.status < 500 ? ApiError : Error)(error?.detail ?? `The server said: ${response.statusText}.`);
  return data as Data;
}
