import { Link } from "react-router";

import { useView } from "../browser/view";

export const trackClass = (feature: string) => `id ${feature.split(".")[0]}`;

export function FeatureLink({ id, tabIndex }: { id: string; tabIndex?: number }) {
  return (
    <Link tabIndex={tabIndex} className={trackClass(id)} to={useView().to(`/features/${id}`)}>
      {id}
    </Link>
  );
}
