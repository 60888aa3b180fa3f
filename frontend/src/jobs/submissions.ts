import { useQueryClient } from "@tanstack/react-query";
import { useNavigate } from "react-router";

import { client, unwrap } from "../api/client";
import { useWrite } from "../api/writes";
import { BLANK_DRAFT, draft, submissions } from "../browser/storage";
import { useView } from "../browser/view";
import { namedProteinsQuery } from "../proteins/queries";
import { forgetFamily } from "./keptExperiments";
import type { JobRequest } from "./kinds";
import { startJob } from "./queries";

const KEPT_SUBMISSIONS = 200;

type Submission = Partial<JobRequest<"submissions">> & { input: string };

/** Remembers the submission in this browser, and opens its page. */
function useSend() {
  const view = useView();
  const navigate = useNavigate();
  return async (upload: Submission) => {
    const body = { encoding: "text" as const, force_protein: false, ...upload };
    const { id, model } = await startJob("submissions", body, { atlas: view.atlas });
    const entry = {
      id,
      model,
      name: upload.file_name ?? /[^>\s].{0,49}/.exec(upload.input)?.[0] ?? "protein",
      created: Date.now(),
    };
    // The repeat of a submission that is still running is given the same id.
    const others = submissions.get().filter((other) => other.id !== id);
    submissions.set([entry, ...others].slice(0, KEPT_SUBMISSIONS));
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

/** Opens the form on what a cancelled or failed submission was sent. */
export function useSubmitAgain(submission: string) {
  const { to } = useView();
  const navigate = useNavigate();
  return useWrite({
    async mutationFn() {
      const sent = await unwrap(
        client.GET("/api/submissions/{submission}/input", { params: { path: { submission } } }),
      );
      const given =
        sent.encoding === "base64"
          ? { input: "", file: { name: sent.file_name ?? "Your file", contents: sent.input } }
          : { input: sent.input };
      draft.set({ ...given, chain: sent.chain ?? "", forced: sent.force_protein });
      await navigate(to("/annotate"));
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
      forgetFamily(job);
      queries.removeQueries({ queryKey: ["job", job] });
    },
  });
}
