const MEANINGS = {
  Feature: "One direction of a sparse dictionary, named by its track, block and index.",
  Label: "The residues or separations where most of the feature's activation lies. It says where, not why.",
  Fit: "The share of the feature's activation, in this atlas, that fits the label or its worst-fitting part.",
  Max: "The strongest activation. Compare it only among features of one track and block.",
  Frequency: "The share of the atlas's residues, or pairs, where the feature fires.",
  Prevalence: "The share of this protein's residues, or pairs, where the feature fires.",
  Proteins: "How many of the atlas's proteins the feature fires in.",
  Edges: "Traced connections to features at the neighbouring taps. Only the strongest features are traced.",
  Weight: "How much of the later feature's input is attributed to the earlier one. Negative means that it suppresses.",
  Track: "single holds a vector per residue, pair one per residue pair, and lm is a language-model layer.",
  Block: "Depth in the folding trunk, from 0; on the lm track, the layer.",
  Tap: "A track at one block's output. Each tap has its own dictionary.",
};

export function Term({ name }: { name: keyof typeof MEANINGS }) {
  return <abbr title={MEANINGS[name]}>{name}</abbr>;
}
