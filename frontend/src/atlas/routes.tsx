import { Route } from "react-router";

import { HomePage } from "./HomePage";

export const atlasRoutes = (
  <>
    <Route index element={<HomePage />} />
  </>
);
