import createClient from "openapi-fetch";

import { token, tokenWanted } from "../browser/storage";
import type { components, paths } from "./schema";

export type Schemas = components["schemas"];
export type Activations = Schemas["Activations"];
export type Track = Schemas["Feature"]["track"];
export type Category = NonNullable<Schemas["Feature"]["category"]>;
export type Route = NonNullable<NonNullable<paths["/api/flow"]["get"]["parameters"]["query"]>["route"]>;
export type Protein = Omit<Schemas["ProteinReply"], "model">;

export const PAGE_SIZE = 50;

/** The longest list that the server gives in one reply. */
export const LONGEST_PAGE = 1000;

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
export class ApiError extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

export const isNotFound = (error: Error | null) => error instanceof ApiError && error.status === 404;

export async function unwrap<Data>(
  request: Promise<{ data?: Data; error?: { detail?: string }; response: Response }>,
): Promise<Data> {
  const { data, error, response } = await request.catch(() => {
    throw new Error("The server is not answering. Check that `foldlens serve` is running, then reload.");
  });
  if (response.ok) return data as Data;
  const message = error?.detail ?? `The server said: ${response.statusText}.`;
  throw response.status < 500 ? new ApiError(message, response.status) : new Error(message);
}
