/** What the model's answers say, for the steps of a story that ask it. */
import type { Activations, Schemas } from "../api/client";

export const LIKELY = 0.5;
/** Two folds with a TM-score above this are the same fold. */
const SAME_FOLD = 0.5;

type Pairs = Schemas["Mark"]["pairs"];
type Scored = Pick<Schemas["Variant"], "variant" | "llr" | "tm_score">;

/** Undefined for a pair that is too unlikely to be listed. */
export function probabilityOf(contacts: Activations, [i, j]: Pairs[number]) {
  return contacts.values.find((_, at) => contacts.i[at] === i && contacts.j?.[at] === j);
}

export const countLikely = (contacts: Activations, pairs: Pairs) =>
  pairs.filter((pair) => (probabilityOf(contacts, pair) ?? 0) > LIKELY).length;

export function describeDepth(depth: Schemas["BlockContacts"][], rungs: Pairs) {
  const counts = depth.map(({ block, contacts }) => ({ block, likely: countLikely(contacts, rungs) }));
  const most = Math.max(...counts.map(({ likely }) => likely));
  const [first] = counts;
  const fullest = counts.find(({ likely }) => likely === most);
  if (!first || !fullest || most === 0) return "No rung is read as a likely contact at any of these blocks.";
  const start = `At block ${first.block}, ${first.likely} of the ${rungs.length} rungs can be read as likely contacts`;
  return fullest === first
    ? `${start}, and no later block shows more.`
    : `${start}. By block ${fullest.block}, ${most} can.`;
}

export function describeVariants(core: Scored, control: Scored) {
  const broken = [core, control].filter(({ tm_score: score }) => score <= SAME_FOLD).map(({ variant }) => variant);
  const fold =
    broken.length === 0
      ? "Neither change breaks the predicted fold"
      : `The predicted fold breaks with ${broken.join(", and with ")}`;
  const moved = Math.round(100 * control.tm_score) - Math.round(100 * core.tm_score);
  const which = moved === 0 ? "The two move it about as far" : `${(moved > 0 ? core : control).variant} moves it more`;
  const unlikelier = core.llr < control.llr ? core : control;
  return `${fold}. ${which}, and the language model finds ${unlikelier.variant} the less likely.`;
}
