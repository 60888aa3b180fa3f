/**
 * Mol*'s canvas without its plugin: a ribbon, and the solids beside it. The plugin takes time to load and start, and
 * each post-processing pass is one more shader to compile before the first frame. A viewer shares nothing with another.
 */
import { Canvas3D, Canvas3DContext, DefaultCanvas3DParams } from "molstar/lib/mol-canvas3d/canvas3d";
import { resizeCanvas } from "molstar/lib/mol-canvas3d/util";
import { addCylinder } from "molstar/lib/mol-geo/geometry/mesh/builder/cylinder";
import { addSphere } from "molstar/lib/mol-geo/geometry/mesh/builder/sphere";
import { Mesh } from "molstar/lib/mol-geo/geometry/mesh/mesh";
import { MeshBuilder } from "molstar/lib/mol-geo/geometry/mesh/mesh-builder";
import { OrderedSet } from "molstar/lib/mol-data/int";
import { Quat, Vec3, Vec4 } from "molstar/lib/mol-math/linear-algebra";
import { PrincipalAxes } from "molstar/lib/mol-math/linear-algebra/matrix/principal-axes";
import { EveryLoci, type Loci } from "molstar/lib/mol-model/loci";
import { Shape, ShapeGroup } from "molstar/lib/mol-model/shape";
import { StructureElement } from "molstar/lib/mol-model/structure";
import { ShapeRepresentation } from "molstar/lib/mol-repr/shape/representation";
import { AssetManager } from "molstar/lib/mol-util/assets";
import { MarkerAction } from "molstar/lib/mol-util/marker-action";

import { MARKED, SILENT } from "./painting";
import { createRibbon, residueOf, toColor, type Ribbon } from "./ribbon";
import type { Spot } from "./selection";
import { solidsOf, type Scene, type Solid } from "./solids";

const PAPER = "rgb(255, 255, 255)";
const TURN = Math.PI / 12;

function shapeOf(solids: Solid[]) {
  const builder = MeshBuilder.createState(1024, 1024);
  solids.forEach(({ points, radius }, group) => {
    const [from, to] = points.map((point) => Vec3.ofArray(point)) as [Vec3, Vec3?];
    builder.currentGroup = group;
    if (to) addCylinder(builder, from, to, 1, { radiusTop: radius, radiusBottom: radius, radialSegments: 8 });
    else addSphere(builder, from, radius, 2);
  });
  return Shape.create(
    "solids",
    solids,
    MeshBuilder.getMesh(builder),
    (group) => toColor(solids[group]?.colour ?? SILENT),
    () => 1,
    () => "",
  );
}

function spotAt(loci: Loci): Spot {
  if (ShapeGroup.isLoci(loci) && loci.groups[0]) {
    return (loci.shape.sourceData as Solid[])[OrderedSet.start(loci.groups[0].ids)]?.spot ?? [];
  }
  const location = StructureElement.Loci.is(loci) ? StructureElement.Loci.getFirstLocation(loci) : undefined;
  return location ? [residueOf(location)] : [];
}

/** Look at the protein's broadest side, from as near as shows all of it, with most of what is painted in front. */
function frame(canvas: Canvas3D, { protein: { ca }, painting, marked }: Scene) {
  const { origin, dirA, dirB, dirC } = PrincipalAxes.ofPositions(ca.flat()).boxAxes;
  const { width, height } = canvas.camera.viewport;
  const aspect = Math.max(1, width / height);
  const radius = 2 + Math.max(Vec3.magnitude(dirA) / aspect, Vec3.magnitude(dirB)) + 0.2 * Vec3.magnitude(dirC);
  const painted = [...painting.colours.keys()].filter((at) => painting.colours[at]);
  const depth = ([marked, painting.beads].find((residues) => residues?.length) ?? painted)
    .flatMap((at) => (ca[at]?.length ? [Vec3.sub(Vec3(), Vec3.ofArray(ca[at]), origin)] : []))
    .reduce((sum, offset) => sum + Vec3.dot(offset, dirC), 0);
  const direction = Vec3.scale(Vec3(), dirC, depth > 0 ? -1 : 1);
  canvas.requestCameraReset({
    // Three residues or fewer have no depth to find an axis in.
    snapshot: (scene, camera) =>
      ca.flat().length > 9
        ? { ...camera.getInvariantFocus(origin, radius, dirB, direction), radius: 1.5 * scene.boundingSphere.radius }
        : camera.getFocus(scene.boundingSphere.center, scene.boundingSphere.radius),
  });
}

export interface Viewer {
  /** It settles once the scene is on the screen, or a later one has taken its place. */
  show: (scene: Scene) => Promise<void>;
  highlight: (residues: number[]) => void;
  /** Where a point is drawn, as shares of the width and height from the top left. */
  project: (point: number[]) => { x: number; y: number };
  /** By steps to the right and upward. */
  turn: (right: number, up: number) => void;
  reset: () => void;
  /** The view on white, this many pixels wide. */
  picture: (width: number) => HTMLCanvasElement;
  dispose: () => void;
}

export interface Listeners {
  hover: (spot: Spot) => void;
  click: (spot: Spot) => void;
  draw: () => void;
}

function createCanvas(surface: HTMLCanvasElement) {
  const context = Canvas3DContext.fromCanvas(surface, new AssetManager(), {}, { transparency: "blended" });
  // The axes are left out from the start, since making them would first rasterise a font.
  const camera = { ...DefaultCanvas3DParams.camera, helper: { axes: { name: "off" as const, params: {} } }, fov: 30 };
  const canvas = Canvas3D.create(context, { camera, cameraResetDurationMs: 0 });
  canvas.setProps({
    postprocessing: { enabled: false },
    multiSample: { mode: "off" },
    marking: { enabled: false },
    renderer: { ambientIntensity: 0.55, highlightColor: toColor(MARKED), highlightStrength: 0.6 },
  });
  return { context, canvas };
}

export function createViewer(element: HTMLElement, on: Listeners): Viewer {
  const surface = element.appendChild(document.createElement("canvas"));
  const { context, canvas } = createCanvas(surface);

  let fitted = "";
  function fit(scale = context.pixelScale) {
    const size = [element.offsetWidth, element.offsetHeight, scale * devicePixelRatio].join();
    // A canvas with no area cannot be drawn on, and a hidden one is fitted when it is shown.
    if (size === fitted || !element.offsetWidth || !element.offsetHeight) return;
    fitted = size;
    resizeCanvas(surface, element, scale);
    canvas.handleResize();
  }
  const setBackground = (css: string) => canvas.setProps({ renderer: { backgroundColor: toColor(css) } });
  const matchPage = () => setBackground(getComputedStyle(element).backgroundColor);
  const dark = matchMedia("(prefers-color-scheme: dark)");
  const resizes = new ResizeObserver(() => fit());
  dark.addEventListener("change", matchPage);
  resizes.observe(element);
  matchPage();
  fit();

  const waiting: (() => void)[] = [];
  canvas.didDraw.subscribe(() => {
    on.draw();
    waiting.splice(0).forEach((resolve) => resolve());
  });
  canvas.interaction.hover.subscribe(({ current }) => element.matches(":hover") && on.hover(spotAt(current.loci)));
  canvas.input.leave.subscribe(() => on.hover([]));
  canvas.interaction.click.subscribe(({ current }) => spotAt(current.loci).length && on.click(spotAt(current.loci)));

  const newSolids = () => ShapeRepresentation((_, solids: Solid[]) => shapeOf(solids), Mesh.Utils);
  let solids: ReturnType<typeof newSolids> | undefined;
  let ribbon: Ribbon | undefined;
  let latest: Scene | undefined;
  let queue = Promise.resolve();

  async function build(scene: Scene) {
    const { mmcif } = scene.protein;
    const nextRibbon = ribbon?.mmcif === mmcif ? ribbon : await createRibbon(canvas.webgl, mmcif);
    const nextSolids = newSolids();
    await nextRibbon.paint(scene.painting.colours);
    await nextSolids.createOrUpdate({}, solidsOf(scene)).run();
    if (nextRibbon !== ribbon) {
      if (ribbon) canvas.remove(ribbon.representation);
      canvas.add(nextRibbon.representation);
      frame(canvas, scene);
    }
    if (solids) canvas.remove(solids);
    canvas.add(nextSolids);
    ribbon = nextRibbon;
    solids = nextSolids;
  }

  return {
    async show(scene) {
      latest = scene;
      const turn = queue.then(() => (latest === scene ? build(scene) : undefined));
      queue = turn.catch(() => undefined);
      await turn;
      if (latest !== scene) return;
      // Committing draws at once if the shader is ready, and a second frame would be slow under software WebGL.
      const drawn = new Promise<void>((resolve) => waiting.push(resolve));
      canvas.commit(true);
      canvas.animate();
      await drawn;
    },
    highlight(residues) {
      canvas.mark({ loci: EveryLoci }, MarkerAction.RemoveHighlight);
      if (ribbon && residues.length > 0) canvas.mark({ loci: ribbon.lociOf(residues) }, MarkerAction.Highlight);
    },
    project(point) {
      const { width, height } = canvas.camera.viewport;
      const [x = 0, y = 0] = canvas.camera.project(Vec4(), Vec3.ofArray(point));
      return { x: x / width, y: 1 - y / height };
    },
    turn(right, upward) {
      const { position, target, up } = canvas.camera.getSnapshot();
      const offset = Vec3.sub(Vec3(), position, target);
      const side = Vec3.cross(Vec3(), up, offset);
      const axis = Vec3.scaleAndAdd(Vec3(), Vec3.setMagnitude(Vec3(), side, upward), up, -right);
      const rotation = Quat.setAxisAngle(Quat(), Vec3.normalize(axis, axis), TURN);
      Vec3.add(position, target, Vec3.transformQuat(offset, offset, rotation));
      canvas.camera.setState({ position, up: Vec3.transformQuat(up, up, rotation) });
    },
    reset: () => latest && frame(canvas, latest),
    picture(width) {
      fit(width / element.offsetWidth / devicePixelRatio);
      setBackground(PAPER);
      canvas.tick(performance.now() as Parameters<Canvas3D["tick"]>[0], { isSynchronous: true });
      const copy = Object.assign(document.createElement("canvas"), { width: surface.width, height: surface.height });
      copy.getContext("2d")?.drawImage(surface, 0, 0);
      matchPage();
      fit();
      return copy;
    },
    dispose() {
      latest = undefined;
      resizes.disconnect();
      dark.removeEventListener("change", matchPage);
      void queue.then(() => {
        canvas.dispose();
        context.dispose();
        // Only now, since Mol* finds what it must stop observing through the canvas's parent.
        surface.remove();
      });
    },
  };
}
