// What every unit of a scene's network answers over the plane, and how to paint it.

import { unpack } from "./dom.js";
import { Forward } from "./forward.js";
import { reachOf, shadeClasses, shadeUnit } from "./shading.js";

const BOUNDED = ["tanh", "sigmoid"];
const TILE_STRENGTH = 220;

/** Each input at every place. Python sends one that only changes along an axis as one line. */
export function inputsOver({ grid, held, moving }) {
  const inputs = Array.from(unpack(held));
  for (const { input, rows, columns, values } of moving) {
    const given = unpack(values);
    inputs[input] = Float32Array.from(
      { length: grid * grid },
      (_, at) => given[(Math.floor(at / grid) % rows) * columns + (at % columns)],
    );
  }
  return inputs;
}

export class Answers {
  constructor({ sizes, activation, plane, classes, inputNames, inputTiles }) {
    Object.assign(this, { sizes, activation, classes, inputNames, inputTiles, grid: plane.grid });
    /** The units that are drawn in each layer. One tile may stand for several inputs. */
    this.drawnSizes = [inputTiles.length, ...sizes.slice(1)];
    this.colours = classes.map(({ colour }) => colour);
    this.forward = new Forward(sizes, activation, inputsOver(plane), plane.grid ** 2);
  }

  update(parameters) {
    if (parameters === this.parameters) return;
    this.parameters = parameters;
    this.forward.run(parameters);
    this.reaches = [];
  }

  /** Layer 0 is the inputs' tiles. */
  nameOf({ layer, unit }) {
    if (layer === 0) return this.inputTiles[unit].name;
    if (layer < this.sizes.length - 1) return `Unit ${unit + 1} of layer ${layer}`;
    return this.sizes[layer] === 1 ? "Output" : this.classes[unit].name;
  }

  /** The sources that a drawn unit stands for. Its picture is the first one's. */
  sourcesOf({ layer, unit }) {
    return layer === 0 ? this.inputTiles[unit].sources : [unit];
  }

  pictureName(place) {
    return place.layer === 0 ? this.inputNames[this.sourcesOf(place)[0]] : this.nameOf(place);
  }

  paintVerdict(bitmap, strength) {
    shadeClasses(bitmap, this.forward.logits, this.grid, this.colours, strength);
  }

  paintUnit(bitmap, place, theme) {
    const { layer } = place;
    const [unit] = this.sourcesOf(place);
    const answers = this.forward.layers[layer][unit];
    if (layer < this.sizes.length - 1) {
      const reach = this.#reach(layer, unit);
      shadeUnit(bitmap, answers, this.grid, reach, theme.positive, theme.negative);
    } else if (this.sizes[layer] === 1) this.paintVerdict(bitmap, TILE_STRENGTH);
    else shadeUnit(bitmap, answers, this.grid, 1, this.colours[unit], this.colours[unit]);
  }

  /** The answer that gets full colour. A unit far weaker than its neighbours stays pale. */
  #reach(layer, unit) {
    if (layer > 0 && BOUNDED.includes(this.activation)) return 1;
    const reaches = (this.reaches[layer] ??= this.forward.layers[layer].map(reachOf));
    return Math.max(0.6 * reaches[unit], 0.12 * Math.max(...reaches), 0.05);
  }
}
