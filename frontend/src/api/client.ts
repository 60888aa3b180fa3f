import createClient from "openapi-fetch";

import { token, tokenWanted } from "../browser/storage";
import { Outage, watchForReturn } from "./outages";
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

/** What a proxy answers for a server that is down, and the server for a catalog that is. */
const UNAVAILABLE = [502, 503, 504];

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
    watchForReturn();
    throw new Outage("The server is not answering. This page will carry on when it is back.");
  });
  if (response.ok) return data as Data;
  const message = error?.detail ?? `The server said: ${response.statusText}.`;
  if (response.status < 500) throw new ApiError(message, response.status);
  if (!UNAVAILABLE.includes(response.status)) throw new Error(message);
  watchForReturn();
  throw new Outage(message);
}
