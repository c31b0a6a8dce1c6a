// One step: a row's equations, with the digits that Python chose.

import { element, partsOf } from "./dom.js";
import { showChips } from "./controls.js";

const OPERATORS = ["=", "+", "−", "·", "∘", "≈", "→"];

export class Equations {
  constructor(root, act) {
    Object.assign(this, { root, act, parts: partsOf(root) });
    const { row, wrong, small } = this.parts;
    row.onchange = () => row.reportValidity() && act({ do: "follow", number: row.valueAsNumber });
    wrong.onclick = () => act({ do: "pick", row: null });
    small.onclick = () => act({ do: "shrink" });
  }

  show(step) {
    const { parts } = this;
    parts.row.value = step.row;
    parts.about.textContent = step.about;
    parts.cut.hidden = step.fits;
    parts.small.hidden = !step.canShrink;
    showChips(parts.stages, step.stages, ({ name }) =>
      this.act({ do: "set", name: "stage", value: name }),
    );
    parts.lines.replaceChildren(...step.lines.map(lineOf));
    if (step.stage !== this.stage) parts.sheet.scrollTop = 0;
    this.stage = step.stage;
  }
}

/** Fonts draw ₁ and ᵀ too small to read, so they become real subscripts and superscripts. */
function typeset(text) {
  return text.split(/([₀-₉]+|[ᵀ⁻⁰¹²³⁴-⁹]+)/).map((piece, at) => {
    if (at % 2 === 0) return piece;
    return element(/[₀-₉]/.test(piece) ? "sub" : "sup", {}, piece.normalize("NFKC"));
  });
}

function lineOf({ equation, meaning, terms }) {
  const title = element(
    "p",
    {},
    element("b", {}, ...typeset(equation)),
    element("span", {}, ...typeset(meaning)),
  );
  const sum = element("div", { className: "sum" }, ...phrasesOf(terms));
  return element("div", { className: "line" }, title, sum);
}

/** A long equation may break before an operator, and nowhere else. */
function phrasesOf(terms) {
  const phrases = [];
  for (const term of terms) {
    if (!phrases.length || OPERATORS.includes(term)) phrases.push(element("div"));
    phrases.at(-1).append(termOf(term));
  }
  return phrases;
}

/** A sign or a function's name, or else a matrix over its name. */
function termOf(term) {
  if (typeof term === "string") return element("span", { className: "sign" }, ...typeset(term));
  const rowOf = (cells) =>
    element("tr", {}, ...cells.map((cell) => element("td", {}, ...typeset(cell))));
  const isNumber = term.cells.length === 1 && term.cells[0].length === 1;
  const table = element("table", { className: isNumber ? "" : "matrix" }, ...term.cells.map(rowOf));
  return element("figure", {}, table, element("figcaption", {}, ...typeset(term.name)));
}
