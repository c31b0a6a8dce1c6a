// The network's drawing: a picture in every unit, and the links between them.

import { button, element, refill } from "./dom.js";
import { layOut } from "./layout.js";
import { Links } from "./links.js";
import { Bitmap } from "./shading.js";

const TILE_PIXELS = 32;
const LETTER_WIDTH = 6.4;
const NARROWEST_WITH_NAMES = 220;
const PAGER_HEIGHT = 24;

export class Network {
  /** `onLayout` hears of each new arrangement. `headroom` is kept free above the units. */
  constructor(root, { headroom = 0, onLayout = () => {}, tag = "div" } = {}) {
    Object.assign(this, { root, headroom, onLayout, tag, pages: [], tiles: [] });
    this.links = new Links(element("canvas", { className: "links" }));
    this.units = element("div", { className: "units" });
    root.append(this.links.canvas, this.units);
  }

  setScene(answers, theme) {
    if (String(answers.sizes) !== String(this.answers?.sizes)) this.pages = [];
    Object.assign(this, { answers, theme });
    this.arrange();
  }

  arrange() {
    const { clientWidth: width, clientHeight: height } = this.root;
    const { drawnSizes: sizes, inputTiles, classes } = this.answers;
    const earlier = new Map(this.tiles.map((tile) => [tile.node.name, tile]));
    this.tiles = [];
    if (!width) return; // It is hidden, and will be arranged when it gets a size.
    const widest = width < NARROWEST_WITH_NAMES ? 0 : 0.2 * width;
    const room = (named) =>
      Math.min(widest, 12 + LETTER_WIDTH * Math.max(...named.map(({ name }) => name.length)));
    const margins = [room(inputTiles), sizes.at(-1) > 1 ? room(classes) : 4];
    const box = {
      left: margins[0],
      top: this.headroom,
      width: width - margins[0] - margins[1],
      height: height - this.headroom - 2,
    };
    let layers = layOut(sizes, this.pages, box);
    if (layers.some(({ isPaged }) => isPaged)) {
      layers = layOut(sizes, this.pages, { ...box, height: box.height - PAGER_HEIGHT });
    }
    this.links.setLayout(this.answers, layers, width, height);
    this.tiles = layers.flatMap(({ units }) => units.map((place) => this.#tile(place, earlier)));
    refill(this.units, [
      ...this.tiles.map(({ node }) => node),
      ...layers[0].units.map((place) => this.#label(place, 0, margins[0], "input")),
      ...(sizes.at(-1) > 1 ? layers.at(-1).units : []).map((place) =>
        this.#label(place, width - margins[1], margins[1], "output"),
      ),
      ...layers.flatMap((shape, layer) => (shape.isPaged ? [this.#pager(shape, layer)] : [])),
    ]);
    this.onLayout(layers);
  }

  draw(emphasis = {}) {
    const { answers, theme } = this;
    if (!this.tiles.length || !answers.parameters) return;
    this.links.draw(answers.parameters, theme, emphasis);
    for (const tile of this.tiles) {
      const painted = tile.place.layer === 0 ? answers : answers.parameters;
      if (tile.painted !== painted) answers.paintUnit(tile.bitmap, tile.place, theme);
      tile.painted = painted;
    }
  }

  /** A canvas is slow to make, so a unit keeps the one that it had. */
  #tile(place, earlier) {
    const { layer, unit, x, y, tile } = place;
    const name = `${layer}.${unit}`;
    const side = Math.min(TILE_PIXELS, this.answers.grid);
    let { node, bitmap } = earlier.get(name) ?? {};
    node ??= element(this.tag, { className: "unit", name }, element("canvas"));
    if (bitmap?.side !== side) bitmap = new Bitmap(node.firstChild, side);
    node.style = `left:${x}px;top:${y}px;width:${tile}px;height:${tile}px`;
    return { place, node, bitmap };
  }

  #label(place, left, width, kind) {
    const name = this.answers.nameOf(place);
    const style = `left:${left}px;top:${place.y + place.tile / 2}px;width:${width}px`;
    return element("span", { className: `name ${kind}`, style, title: name, hidden: !width }, name);
  }

  #pager({ first, count, size, left, right }, layer) {
    const turn = () => {
      this.pages[layer] = (this.pages[layer] ?? 0) + 1;
      this.arrange();
      this.draw();
    };
    const shown = `${first + 1}–${first + count}`;
    return button(`${shown} ›`, turn, {
      className: "pager",
      name: `pager.${layer}`,
      ariaLabel: `Showing ${shown} of ${size}. Show the next`,
      title: `${shown} of ${size}`,
      style: `left:${(left + right) / 2}px`,
    });
  }
}
