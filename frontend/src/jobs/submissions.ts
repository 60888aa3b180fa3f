import { useQueryClient } from "@tanstack/react-query";
import { useNavigate } from "react-router";

import { client, unwrap } from "../api/client";
import { useWrite } from "../api/writes";
import { BLANK_DRAFT, draft, submissions } from "../browser/storage";
import { useView } from "../browser/view";
import { namedProteinsQuery } from "../proteins/queries";
import type { JobRequest } from "./kinds";

const KEPT_SUBMISSIONS = 200;

type Submission = Partial<JobRequest<"submissions">> & { input: string; name?: string };

/** Remembers the submission in this browser, and opens its page. */
function useSend() {
  const view = useView();
  const navigate = useNavigate();
  return async ({ name, ...upload }: Submission) => {
    const body = { encoding: "text" as const, force_protein: false, ...upload };
    const { id, model } = await unwrap(
      client.POST("/api/submissions", { params: { query: { atlas: view.atlas } }, body }),
    );
    const entry = {
      id,
      model,
      name: name ?? /[^>\s].{0,49}/.exec(upload.input)?.[0] ?? "protein",
      created: Date.now(),
    };
    submissions.set([entry, ...submissions.get()].slice(0, KEPT_SUBMISSIONS));
    draft.set(BLANK_DRAFT);
    await navigate(view.to(`/submissions/${id}`));
  };
}

export function useSubmit() {
  return useWrite({ mutationFn: useSend() });
}

/** Text that names some of the atlas's proteins is not submitted. They are the result instead. */
export function useSubmitUnlessNamed() {
  const { atlas } = useView();
  const queries = useQueryClient();
  const send = useSend();
  return useWrite({
    async mutationFn({ asName, ...submission }: Submission & { asName: boolean }) {
      const named = asName ? await queries.fetchQuery(namedProteinsQuery(submission.input.trim(), atlas)) : [];
      if (named.length === 0) await send(submission);
      return named;
    },
  });
}

export function useDelete(job: string) {
  const queries = useQueryClient();
  return useWrite({
    async mutationFn() {
      const request = client.DELETE("/api/jobs/{job}", { params: { path: { job } } });
      if ((await request.catch(() => undefined))?.response.status !== 404) await unwrap(request);
      submissions.set(submissions.get().filter(({ id }) => id !== job));
      queries.removeQueries({ queryKey: ["job", job] });
    },
  });
}
