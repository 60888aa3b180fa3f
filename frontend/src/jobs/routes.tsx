import { Route } from "react-router";

import { ComparePage } from "../mutations/ComparePage";
import { AnnotatePage } from "./AnnotatePage";
import { SubmissionListPage } from "./SubmissionListPage";
import { SubmissionPage } from "./SubmissionPage";

export const jobRoutes = (
  <>
    <Route path="annotate" element={<AnnotatePage />} />
    <Route path="compare" element={<ComparePage />} />
    <Route path="submissions" element={<SubmissionListPage />} />
    <Route path="submissions/:id" element={<SubmissionPage />} />
  </>
);
