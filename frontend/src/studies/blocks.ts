import type { Schemas } from "../api/client";

export type PaperBlocks = Schemas["StudyPage"]["paper_blocks"];

/** For a row about one block, the block of ESMFold that the paper's figure beside it is of. */
export function paperBlock({ item, paper }: Schemas["Row"], blocks: PaperBlocks) {
  const ours = /^(?:single|pair)\.(\d+)/.exec(item)?.[1];
  return paper && ours ? blocks[ours] : undefined;
}
