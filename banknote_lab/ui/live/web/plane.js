// The square plane: the network's answer underneath, and the rows on top.

import { clamp, cleared, element, pointerIn, unpack } from "./dom.js";
import { Bitmap } from "./shading.js";

const FINEST_SHADE = 192;
/** Pixels × classes that one frame has time for. */
const SHADE_WORK = 400_000;
const PICKING_DISTANCE = 24;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** Shapes tell classes apart where colours do not: a polygon's corners, turn and size. */
const SHAPES = [
  [16, 0, 1],
  [4, 0, 1.25],
  [4, 0.5, 1.2],
  [3, 0, 1.4],
  [3, 0.5, 1.4],
];

export function traceMark(context, x, y, radius, code) {
  const [corners, turn, size] = SHAPES[code % SHAPES.length];
  context.beginPath();
  for (let corner = 0; corner < corners; corner++) {
    const angle = (2 * Math.PI * (corner + turn)) / corners;
    context.lineTo(x + radius * size * Math.sin(angle), y - radius * size * Math.cos(angle));
  }
  context.closePath();
}

/** A class's mark, for a legend. */
export function swatch(code, colour) {
  const canvas = element("canvas", { className: "swatch" });
  const context = cleared(canvas, 12, 12);
  traceMark(context, 6, 6, 4.2, code);
  context.fillStyle = colour;
  context.fill();
  return canvas;
}

export class Plane {
  constructor(root) {
    this.shade = element("canvas", { className: "shade" });
    this.marks = element("canvas");
    this.square = element("div", { className: "square" }, this.shade, this.marks);
    this.across = element("div", { className: "ticks across", ariaHidden: "true" });
    this.up = element("div", { className: "ticks up", ariaHidden: "true" });
    Object.assign(this.square, { role: "img" });
    root.append(this.square, this.across, this.up);
  }

  /** `onTap` gets a place, from 0 to 1 rightwards and downwards, and the row there, if any. */
  listen(onTap) {
    const { square } = this;
    const tap = ({ x, y }) => onTap({ x, y }, this.#rowNear(x, y));
    Object.assign(square, { tabIndex: 0, role: "application" });
    square.onclick = (event) => {
      const { x, y } = pointerIn(square, event);
      tap({ x: x / square.clientWidth, y: y / square.clientWidth });
    };
    square.onkeydown = (event) => {
      const { x, y } = this.cursor ?? { x: 0.5, y: 0.5 };
      if (event.key in ARROWS) {
        const [right, down] = ARROWS[event.key];
        this.cursor = { x: clamp(x + right / 40, 0, 1), y: clamp(y + down / 40, 0, 1) };
      } else if (event.key === "Enter") tap({ x, y });
      else return;
      event.preventDefault();
      this.drawRows();
    };
    square.onblur = () => {
      this.cursor = null;
      this.drawRows();
    };
  }

  setScene({ plane, rows, classes, showTest, row }, theme) {
    const places = unpack(rows.places);
    const all = rows.codes.map((code, at) => ({
      code,
      x: places[2 * at],
      y: places[2 * at + 1],
      number: rows.numbers[at],
      isTest: at >= rows.training,
    }));
    this.rows = all.filter(({ isTest, number }) => showTest || !isTest || number === row);
    Object.assign(this, { classes, theme, picked: row });
    this.verdictSide = Math.min(FINEST_SHADE, Math.round(Math.sqrt(SHADE_WORK / classes.length)));
    const names = `${plane.x.name} across and ${plane.y.name} up`;
    this.square.ariaLabel = `The plane: the rows and the network's answer, with ${names}`;
    this.across.replaceChildren(...tickLabels(plane.x, "left"));
    this.up.replaceChildren(...tickLabels(plane.y, "bottom"));
    this.drawRows();
  }

  /** The network's verdict, or else what one unit answers. */
  draw(answers, unit) {
    const isVerdict =
      !unit || (unit.layer === answers.sizes.length - 1 && answers.sizes.at(-1) === 1);
    const side = isVerdict ? this.verdictSide : answers.grid;
    if (this.bitmap?.side !== side) this.bitmap = new Bitmap(this.shade, side);
    this.shade.classList.toggle("of-unit", !isVerdict);
    if (isVerdict) answers.paintVerdict(this.bitmap);
    else answers.paintUnit(this.bitmap, unit, this.theme);
  }

  drawRows() {
    const side = this.square.clientWidth;
    const context = cleared(this.marks, side, side);
    const radius = clamp(side / (this.rows.length > 600 ? 150 : 115), 1.5, 4);
    for (const { x, y, code, isTest, number } of this.rows) {
      const colours = [this.classes[code].colour, this.theme.background];
      [context.fillStyle, context.strokeStyle] = isTest ? colours.reverse() : colours;
      context.lineWidth = isTest ? 1.5 : radius / 4;
      traceMark(context, x * side, y * side, number ? radius : 1.7 * radius, code);
      context.fill();
      context.stroke();
    }
    context.strokeStyle = this.theme.text;
    context.lineWidth = 2;
    for (const ringed of [this.rows.find(({ number }) => number === this.picked), this.cursor]) {
      if (!ringed) continue;
      context.beginPath();
      context.arc(ringed.x * side, ringed.y * side, 9, 0, 2 * Math.PI);
      context.stroke();
    }
  }

  #rowNear(x, y) {
    let nearest = null;
    let least = PICKING_DISTANCE / this.square.clientWidth;
    for (const row of this.rows) {
      const distance = Math.hypot(row.x - x, row.y - y);
      if (row.number && distance < least) [nearest, least] = [row.number, distance];
    }
    return nearest;
  }
}

function tickLabels({ name, ticks }, edge) {
  const title = element("b", { hidden: !name }, edge === "left" ? `${name} →` : `↑ ${name}`);
  const label = ([place, text]) => element("span", { style: `${edge}:${100 * place}%` }, text);
  return [title, ...ticks.map(label)];
}
