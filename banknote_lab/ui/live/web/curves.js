// The training and test costs, growing with the epochs. What lies after the epoch on show is faint.

import { brief, cleared, whole } from "./dom.js";

const MARGIN = { left: 30, right: 6, top: 8, bottom: 18 };

/** The least of 1, 1.5, 2, 3, 4, 6, 8, 10, 15... that is at least `value`. */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * [1, 1.5, 2, 3, 4, 6, 8, 10].find((step) => step * power >= value * 0.999999);
}

export function drawCurves(canvas, size, { scores, epoch, furthest, marks }, theme) {
  const context = cleared(canvas, size.width, size.height);
  const width = size.width - MARGIN.left - MARGIN.right;
  const height = size.height - MARGIN.top - MARGIN.bottom;
  const span = Math.max(furthest, 20);
  const stride = Math.ceil(span / (2 * width));
  let highest = 0.01;
  for (let at = 0; at <= furthest; at += stride) {
    for (const cost of [scores[at].training, scores[at].test]) {
      if (Number.isFinite(cost)) highest = Math.max(highest, cost);
    }
  }
  const top = roundUp(highest);
  const x = (at) => MARGIN.left + (width * at) / span;
  const y = (cost) => MARGIN.top + height * (1 - Math.min(cost / top, 1));

  Object.assign(context, { globalAlpha: 1, lineWidth: 1, lineJoin: "round" });
  Object.assign(context, { font: `11px ${theme.font}`, fillStyle: theme.text });
  context.strokeStyle = theme.border;
  context.beginPath();
  for (const level of [0, top / 2, top]) {
    context.moveTo(x(0), Math.round(y(level)) + 0.5);
    context.lineTo(x(span), Math.round(y(level)) + 0.5);
  }
  for (const changed of marks) {
    context.moveTo(x(changed), y(0));
    context.lineTo(x(changed), y(top));
  }
  context.stroke();
  Object.assign(context, { globalAlpha: 0.7, textAlign: "right" });
  for (const level of [0, top / 2, top]) {
    context.fillText(brief(level), MARGIN.left - 5, y(level) + 4, MARGIN.left - 5);
  }
  context.fillText(`${whole(span)} epochs`, x(span), size.height - 3);

  const line = (name, from, to, opacity) => {
    context.globalAlpha = opacity;
    context.beginPath();
    for (let at = from; at < to; at += stride) context.lineTo(x(at), y(scores[at][name]));
    context.lineTo(x(to), y(scores[to][name]));
    context.stroke();
  };
  context.lineWidth = 1.8;
  for (const [name, colour] of Object.entries({ training: theme.positive, test: theme.text })) {
    context.strokeStyle = context.fillStyle = colour;
    line(name, epoch, furthest, 0.25);
    line(name, 0, epoch, 1);
    context.beginPath();
    context.arc(x(epoch), y(scores[epoch][name]), 3.2, 0, 2 * Math.PI);
    context.fill();
  }
}
