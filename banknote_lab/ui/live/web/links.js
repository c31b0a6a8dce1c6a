// The links between units: coloured by their weight's sign, and as thick as it is strong.

import { cleared } from "./dom.js";
import { weightIndex } from "./forward.js";

const MOST_BETWEEN_LAYERS = 100;
const POINTING_DISTANCE = 7;

const middle = ({ y, tile }) => y + tile / 2;
const isSame = (one, other) => one.layer === other?.layer && one.unit === other.unit;

export class Links {
  constructor(canvas) {
    this.canvas = canvas;
    this.drawn = [];
  }

  /** In a block of units, a link ends at the edge of its unit's row. */
  setLayout(answers, layers, width, height) {
    const { sizes } = answers;
    Object.assign(this, { sizes, width, height, drawn: [] });
    this.bundles = layers.slice(1).map((after, layer) =>
      layers[layer].units.flatMap((from) =>
        after.units.map((to) => {
          const sources = answers.sourcesOf(from);
          const weight = { layer, source: sources[0], unit: to.unit };
          const ends = [layers[layer].right, middle(from), after.left, middle(to)];
          return { weight, index: weightIndex(sizes, weight), sources, from, to, ends };
        }),
      ),
    );
  }

  /** A link from a tile of several inputs shows the strongest of their weights. */
  #choose(link, parameters) {
    for (const source of link.sources) {
      const weight = { ...link.weight, source };
      const index = weightIndex(this.sizes, weight);
      if (Math.abs(parameters[index]) > Math.abs(parameters[link.index])) {
        Object.assign(link, { weight, index });
      }
    }
  }

  /** With a `unit` or the `index` of a weight to dwell on, the other links fade. */
  draw(parameters, theme, { unit, index }) {
    const context = cleared(this.canvas, this.width, this.height);
    const isOwn = (link) =>
      link.index === index || isSame(link.from, unit) || isSame(link.to, unit);
    const dwells = Boolean(unit) || index !== undefined;
    for (const link of this.bundles[0]) if (link.sources.length > 1) this.#choose(link, parameters);
    this.drawn = this.bundles.flatMap((bundle) => strongest(bundle, parameters, isOwn));
    for (const link of this.drawn) {
      const weight = parameters[link.index];
      const strength = Math.abs(weight) / (Math.abs(weight) + 1.5) || 0;
      const opacity = 0.3 + 0.6 * strength;
      context.globalAlpha = !dwells ? opacity : isOwn(link) ? 1 : opacity / 4;
      context.lineWidth = 0.7 + 3.8 * strength ** 1.5 + (link.index === index ? 1.5 : 0);
      context.strokeStyle = weight > 0 ? theme.positive : weight < 0 ? theme.negative : theme.text;
      const [x0, y0, x1, y1] = link.ends;
      context.beginPath();
      context.moveTo(x0, y0);
      context.bezierCurveTo((x0 + x1) / 2, y0, (x0 + x1) / 2, y1, x1, y1);
      context.stroke();
    }
  }

  near({ x, y }) {
    let nearest = null;
    let least = POINTING_DISTANCE;
    for (const link of this.drawn) {
      const distance = distanceTo(link.ends, x, y);
      if (distance < least) [nearest, least] = [link, distance];
    }
    return nearest;
  }
}

function strongest(bundle, parameters, isOwn) {
  if (bundle.length <= MOST_BETWEEN_LAYERS) return bundle;
  const size = (link) => Math.abs(parameters[link.index]);
  const bar = Float32Array.from(bundle, size).sort().at(-MOST_BETWEEN_LAYERS);
  const chosen = bundle.filter((link) => size(link) >= bar).slice(0, MOST_BETWEEN_LAYERS);
  return [...new Set([...chosen, ...bundle.filter(isOwn)])];
}

function distanceTo([x0, y0, x1, y1], x, y) {
  if (x < x0 || x > x1) return Infinity;
  let least = Infinity;
  for (let t = 0; t <= 1; t += 1 / 128) {
    const across = 1.5 * t * (1 - t) + t ** 3;
    const down = t * t * (3 - 2 * t);
    least = Math.min(least, Math.hypot(x0 + (x1 - x0) * across - x, y0 + (y1 - y0) * down - y));
  }
  return least;
}
