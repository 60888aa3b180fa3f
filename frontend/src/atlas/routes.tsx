import { Route } from "react-router";

import { HomePage } from "./HomePage";
import { StoryPage } from "./StoryPage";

export const atlasRoutes = (
  <>
    <Route index element={<HomePage />} />
    <Route path="stories/:name" element={<StoryPage />} />
  </>
);
