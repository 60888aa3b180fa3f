const MEANINGS = {
  Feature: "One direction of a sparse dictionary, named by its track, block and index.",
  Label: "A hypothesis of where the feature fires: measured, written by a language model, or edited by a person.",
  Score:
    "On held-out proteins: a measured label's fit (its precision by residue, if it was measured on annotations), or the accuracy of a language model's.",
  Fit: "The share of the feature's strong sites, on held-out proteins, that fit the label.",
  Background: "The share of all sites that fit the label.",
  Specificity: "The share of the sites that fit the label at which the feature fires.",
  "Precision by residue":
    "Of the held-out residues where the feature fires above its threshold, the share that are in the named region or site.",
  "Regions or sites found": "The share of the held-out regions or sites of this name in which the feature fires.",
  Accuracy: "How well the labeller told the feature's held-out sites from others by this label. Chance is 50%.",
  Category: "The kind of property that the label speaks of.",
  Concept: "A named group of features on one track, whose labels speak of the same thing.",
  Probability:
    "The calibrated chance that the call is right. For a disulfide that the fold pairs, it is of the pair. For several residues, it runs from the least sure to the surest.",
  Confidence: "The fold's own confidence, from 0 to 100.",
  Check: "A test that does not use the detector: a partner cysteine in the fold, a sequon, or the N terminus.",
  Max: "The strongest activation in this protein. Compare it only among features of one track and block.",
  "Atlas max": "The strongest activation in the atlas's own proteins. Compare it only within one track and block.",
  "Overall max":
    "The strongest activation in the atlas or in the reference proteins that it was fitted on, which the atlas does not hold. Colours run up to it.",
  Frequency: "The share of the atlas's residues, or pairs, where the feature fires.",
  Prevalence: "The share of this protein's residues, or pairs, where the feature fires.",
  Proteins: "How many of the atlas's proteins the feature fires in.",
  Edges:
    "Traced connections to features at the neighbouring taps. Only those that stand clear of their noise are kept.",
  Weight:
    "How much of the later feature's input is attributed to the earlier one, in the units of the later one's track and block. Negative means that it suppresses.",
  Route: "The tracks at an edge's two ends.",
  Verdict: "Whether a fixed table of biochemical rules relates the labels at an edge's two ends.",
  Effect: "What the later feature's summed input loses when the earlier one is taken out.",
  Random: "The size of the effect of a random write of the same norm.",
  Matched: "The size of the effect of a write that also has the same angle to the later feature. Within a track only.",
  Shift: "The mean L1 change in the distogram, over pairs, from 0 to 2.",
  "TM-score": "How alike the two folds are, from 0 to 1. Over 0.5 is the same fold.",
  Disruption: "The share of the features' activation that changed, from 0 to 1.",
  Track: "single holds a vector per residue, pair one per residue pair, and lm is a language-model layer.",
  Block: "Depth in the folding trunk, from 0; on the lm track, the layer.",
  Depth: "Where in the model to look: the language model first, and then each tapped block of the trunk.",
  Activation: "How strongly the feature fires at this site. Compare it only within one track and block.",
  Sort: "The order of the list. Every order but id puts the largest first.",
  Cosine: "How alike the two features' writes to their track are, from 0 to 1.",
  Similarity: "The cosine of the two proteins' pooled codes, from 0 to 1.",
  Identity: "The share of the alignment's columns that hold the same residue.",
  Strength: "Its strongest activation here, as a share of its strongest in the atlas or its reference.",
  Remainder: "The log-odds that come from the part of the model's state that no feature holds.",
  predicted: "Called from the sequence by this atlas. No experiment or record stands behind it.",
  known: "On record for this protein, in the entry or file that it came with.",
  transferred: "On record for a relative, and carried to the aligned position. It is not known for this protein.",
  Enrichment: "How many times more often its strong sites have the annotation than all sites do.",
};

export type TermName = keyof typeof MEANINGS;

export function Term({ name }: { name: TermName }) {
  return <abbr title={MEANINGS[name]}>{name}</abbr>;
}
