/** A chain as Mol*'s cartoon, with a colour for each residue. */
import type { WebGLContext } from "molstar/lib/mol-gl/webgl/context";
import { parseCifText } from "molstar/lib/mol-io/reader/cif/text/parser";
import { trajectoryFromMmCIF } from "molstar/lib/mol-model-formats/structure/mmcif";
import { SecondaryStructureProvider } from "molstar/lib/mol-model-props/computed/secondary-structure";
import { Structure, StructureElement, StructureProperties } from "molstar/lib/mol-model/structure";
import { CartoonRepresentation, getCartoonParams } from "molstar/lib/mol-repr/structure/representation/cartoon";
import { Task } from "molstar/lib/mol-task";
import { SyncRuntimeContext } from "molstar/lib/mol-task/execution/synchronous";
import { ColorTheme } from "molstar/lib/mol-theme/color";
import { SizeTheme } from "molstar/lib/mol-theme/size";
import { UniformSizeTheme } from "molstar/lib/mol-theme/size/uniform";
import type { Theme } from "molstar/lib/mol-theme/theme";
import { AssetManager } from "molstar/lib/mol-util/assets";
import { Color } from "molstar/lib/mol-util/color";

import { SILENT, type Painting } from "./painting";

/** In residues. A longer chain is drawn too small for its facets to show. */
const MOST_FINELY_DRAWN = 150;

export function toColor(css: string): Color {
  const [red = 0, green = 0, blue = 0] = (css.match(/[\d.]+/g) ?? []).map(Number);
  return Color.fromRgb(red, green, blue);
}

/** From 0. */
export const residueOf = (location: StructureElement.Location) =>
  StructureProperties.residue.label_seq_id(location) - 1;

async function readStructure(mmcif: string) {
  const parsed = await parseCifText(mmcif).run();
  if (parsed.isError) throw new Error(parsed.message);
  const [block] = parsed.result.blocks;
  if (!block) throw new Error("the file holds no structure");
  const trajectory = await trajectoryFromMmCIF(block).run();
  const structure = Structure.ofModel(await Task.resolveInContext(trajectory.getFrameAtIndex(0)));
  await SecondaryStructureProvider.attach({ runtime: SyncRuntimeContext, assetManager: new AssetManager() }, structure);
  return structure;
}

/** Mol* colours again only if the theme's `props` have changed. */
const paintedTheme = (colours: Color[]): Theme["color"] => ({
  factory: ColorTheme.EmptyFactory,
  granularity: "group",
  props: { colours },
  color: (location) =>
    (StructureElement.Location.is(location) ? colours[residueOf(location)] : undefined) ?? toColor(SILENT),
});

export async function createRibbon(webgl: WebGLContext, mmcif: string) {
  const structure = await readStructure(mmcif);
  const quality = structure.polymerResidueCount > MOST_FINELY_DRAWN ? "medium" : "high";
  const themes = { colorThemeRegistry: ColorTheme.createRegistry(), sizeThemeRegistry: SizeTheme.createRegistry() };
  const representation = CartoonRepresentation({ webgl, ...themes }, getCartoonParams);
  return {
    mmcif,
    representation,
    lociOf: (residues: number[]) =>
      StructureElement.Loci.fromSchema(structure, { items: residues.map((at) => ({ label_seq_id: at + 1 })) }),
    paint(colours: Painting["colours"]) {
      representation.setTheme({
        color: paintedTheme(colours.map((css) => toColor(css ?? SILENT))),
        size: UniformSizeTheme({}, { value: 1 }),
      });
      return representation.createOrUpdate({ quality }, structure).run();
    },
  };
}

export type Ribbon = Awaited<ReturnType<typeof createRibbon>>;
