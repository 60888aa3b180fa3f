/** Mol* without its panels: one structure, a colour for each residue, and lines between pairs. */
import type { Canvas3D } from "molstar/lib/mol-canvas3d/canvas3d";
import { addCylinder } from "molstar/lib/mol-geo/geometry/mesh/builder/cylinder";
import { addSphere } from "molstar/lib/mol-geo/geometry/mesh/builder/sphere";
import { Mesh } from "molstar/lib/mol-geo/geometry/mesh/mesh";
import { MeshBuilder } from "molstar/lib/mol-geo/geometry/mesh/mesh-builder";
import { Vec3 } from "molstar/lib/mol-math/linear-algebra";
import { PrincipalAxes } from "molstar/lib/mol-math/linear-algebra/matrix/principal-axes";
import type { Loci } from "molstar/lib/mol-model/loci";
import { Shape } from "molstar/lib/mol-model/shape";
import { StructureElement, StructureProperties, type Structure } from "molstar/lib/mol-model/structure";
import { PluginBehaviors } from "molstar/lib/mol-plugin/behavior";
import { PluginConfig } from "molstar/lib/mol-plugin/config";
import { PluginContext } from "molstar/lib/mol-plugin/context";
import { PluginSpec } from "molstar/lib/mol-plugin/spec";
import { ShapeRepresentation } from "molstar/lib/mol-repr/shape/representation";
import type { StateObjectSelector } from "molstar/lib/mol-state";
import { ColorTheme } from "molstar/lib/mol-theme/color";
import { Color } from "molstar/lib/mol-util/color";
import { ParamDefinition } from "molstar/lib/mol-util/param-definition";

import type { Protein } from "../api/client";
import { SILENT, type Painting } from "./painting";

const TRACE = "rgb(90, 110, 140)";
const BEAD_RADIUS = 1.1;
const MARKED = Color(0x9b30ff); // On neither the scale of activation nor that of confidence.

function toColor(css: string): Color {
  const [red = 0, green = 0, blue = 0] = (css.match(/[\d.]+/g) ?? []).map(Number);
  return Color.fromRgb(red, green, blue);
}

const themeParams = { colours: ParamDefinition.Value<Color[]>([]) };

const paintedTheme: ColorTheme.Provider<typeof themeParams, "painted", "group"> = {
  name: "painted",
  label: "Painted",
  category: ColorTheme.Category.Misc,
  factory: (_, props) => ({
    factory: paintedTheme.factory,
    granularity: "group",
    props,
    color: (location) =>
      (StructureElement.Location.is(location)
        ? props.colours[StructureProperties.residue.label_seq_id(location) - 1]
        : undefined) ?? toColor(SILENT),
  }),
  getParams: () => themeParams,
  defaultValues: { colours: [] },
  isApplicable: () => true,
};

function rodShape({ protein, painting }: { protein: Protein; painting: Painting }) {
  const { rods: pairs = [], trace = [] } = painting;
  const rods = [
    ...pairs.map(({ i, j, value, scale: { max, colour } }) => ({
      ends: [protein.ca[i], protein.ca[j]],
      radius: 0.08 + 0.2 * Math.min(1, value / max),
      css: colour(value),
    })),
    ...trace.slice(1).map((point, at) => ({ ends: [trace[at], point], radius: 0.12, css: TRACE })),
  ].filter(({ ends: [from, to] }) => from !== to && from?.length && to?.length);
  const builder = MeshBuilder.createState(1024, 1024);
  rods.forEach(({ ends, radius }, group) => {
    const [from, to] = ends.map((end) => Vec3.ofArray(end ?? [])) as [Vec3, Vec3];
    builder.currentGroup = group;
    addCylinder(builder, from, to, 1, { radiusTop: radius, radiusBottom: radius, radialSegments: 8 });
  });
  const beads = (painting.beads ?? []).filter((at) => protein.ca[at]?.length);
  beads.forEach((at, bead) => {
    builder.currentGroup = rods.length + bead;
    addSphere(builder, Vec3.ofArray(protein.ca[at] ?? []), BEAD_RADIUS, 2);
  });
  const colours = [...rods.map(({ css }) => css), ...beads.map((at) => painting.colours[at])];
  return Shape.create(
    "rods",
    colours,
    MeshBuilder.getMesh(builder),
    (group) => toColor(colours[group] ?? TRACE),
    () => 1,
    () => "",
  );
}

/** Look at the protein's broadest side, from as near as shows all of it. */
function frame(canvas: Canvas3D, protein: Protein, aspect: number) {
  const { origin, dirA, dirB, dirC } = PrincipalAxes.ofPositions(protein.ca.flat()).boxAxes;
  const radius = 3 + Math.max(Vec3.magnitude(dirA) / aspect, Vec3.magnitude(dirB)) + 0.2 * Vec3.magnitude(dirC);
  canvas.requestCameraReset({
    // Three residues or fewer have no depth to find an axis in.
    snapshot: (scene, camera) =>
      protein.ca.flat().length > 9
        ? { ...camera.getInvariantFocus(origin, radius, dirB, dirC), radius: 1.5 * scene.boundingSphere.radius }
        : camera.getFocus(scene.boundingSphere.center, scene.boundingSphere.radius),
  });
}

export interface Viewer {
  show: (protein: Protein, painting: Painting) => Promise<void>;
  mark: (kind: "hovered" | "selected", residues: number[]) => void;
  dispose: () => void;
}

function residueAt(loci: Loci) {
  const location = StructureElement.Loci.is(loci) ? StructureElement.Loci.getFirstLocation(loci) : undefined;
  return location ? [StructureProperties.residue.label_seq_id(location) - 1] : [];
}

export async function createViewer(
  element: HTMLElement,
  on: Record<"hover" | "click", (residues: number[]) => void>,
): Promise<Viewer> {
  const plugin = new PluginContext({
    behaviors: [
      PluginSpec.Behavior(PluginBehaviors.Representation.HighlightLoci),
      PluginSpec.Behavior(PluginBehaviors.Representation.SelectLoci),
      PluginSpec.Behavior(PluginBehaviors.CustomProps.SecondaryStructure),
    ],
    config: [[PluginConfig.General.AllowMajorPerformanceCaveat, true]],
  });
  await plugin.init();
  if (!(await plugin.mountAsync(element)) || !plugin.canvas3d) {
    plugin.dispose();
    throw new Error("WebGL is not available");
  }
  const canvas = plugin.canvas3d;
  const dark = matchMedia("(prefers-color-scheme: dark)");
  const matchBackground = () =>
    canvas.setProps({ renderer: { backgroundColor: toColor(getComputedStyle(element).backgroundColor) } });
  dark.addEventListener("change", matchBackground);
  matchBackground();
  canvas.setProps({
    camera: { helper: { axes: { name: "off", params: {} } } },
    postprocessing: { occlusion: { name: "off", params: {} } },
    renderer: {
      ambientIntensity: 0.6,
      selectColor: MARKED,
      selectStrength: 0.9,
      highlightColor: MARKED,
      highlightStrength: 0.5,
    },
    marking: { enabled: false },
    cameraResetDurationMs: 0,
  });
  plugin.representation.structure.themes.colorThemeRegistry.add(paintedTheme);
  const resizes = new ResizeObserver(() => plugin.handleResize());
  resizes.observe(element);
  canvas.interaction.hover.subscribe(({ current }) => element.matches(":hover") && on.hover(residueAt(current.loci)));
  canvas.input.leave.subscribe(() => on.hover([]));
  canvas.interaction.click.subscribe(
    ({ current }) => residueAt(current.loci).length > 0 && on.click(residueAt(current.loci)),
  );

  const newRods = () => ShapeRepresentation((_, data: Parameters<typeof rodShape>[0]) => rodShape(data), Mesh.Utils);
  let rods: ReturnType<typeof newRods> | undefined;
  let loaded: { mmcif: string; structure: StateObjectSelector } | undefined;

  async function draw(protein: Protein, painting: Painting) {
    const { data, structure: builder } = plugin.builders;
    const fresh = loaded?.mmcif !== protein.mmcif;
    if (fresh || !loaded) {
      await plugin.clear();
      const trajectory = await builder.parseTrajectory(await data.rawData({ data: protein.mmcif }), "mmcif");
      loaded = {
        mmcif: protein.mmcif,
        structure: await builder.createStructure(await builder.createModel(trajectory)),
      };
    }
    const colours = painting.colours.map((css) => toColor(css ?? SILENT));
    const drawing = plugin.representation.structure.registry.get(colours.length > 2 ? "cartoon" : "ball-and-stick");
    // The tag makes this an update of the one representation, so that only its colours change.
    await builder.representation.addRepresentation(
      loaded.structure,
      { type: drawing, color: paintedTheme, colorParams: { colours } },
      { tag: "chain" },
    );
    if (rods) canvas.remove(rods);
    rods = newRods();
    await plugin.runTask(rods.createOrUpdate({}, { protein, painting }));
    rods.setState({ pickable: false });
    canvas.add(rods);
    if (fresh) frame(canvas, protein, element.clientWidth / element.clientHeight);
  }

  let queue = Promise.resolve();
  let latest: Painting | undefined;
  return {
    show(protein, painting) {
      latest = painting;
      const turn = queue.then(() => (latest === painting ? draw(protein, painting) : undefined));
      queue = turn.catch(() => undefined);
      return turn;
    },
    mark(kind, residues) {
      const { lociHighlights, lociSelects } = plugin.managers.interactivity;
      if (kind === "hovered") lociHighlights.clearHighlights();
      else lociSelects.deselectAll();
      const structure = loaded?.structure.data as Structure | undefined;
      if (!structure || residues.length === 0) return;
      const loci = StructureElement.Loci.fromSchema(structure, {
        items: residues.map((at) => ({ label_seq_id: at + 1 })),
      });
      if (kind === "hovered") lociHighlights.highlight({ loci });
      else lociSelects.select({ loci });
    },
    dispose() {
      latest = undefined;
      resizes.disconnect();
      dark.removeEventListener("change", matchBackground);
      void queue.then(() => plugin.dispose());
    },
  };
}
