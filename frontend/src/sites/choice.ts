import { useView } from "../browser/view";
import { chosenFinding, findingKey, type Finding } from "./findings";

/** Which of a protein's findings is chosen. Choosing it again lets go of it. */
export function useFindingChoice(findings: Finding[]) {
  const view = useView();
  const chosen = chosenFinding(findings, view.get("finding"));
  const choose = (finding: Finding) =>
    view.set({
      finding: finding === chosen ? undefined : findingKey(findings, finding),
      feature: undefined,
      at: undefined,
    });
  return { chosen, choose };
}
