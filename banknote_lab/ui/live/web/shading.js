// Answers over the plane, as pixels. Weak answers are transparent, which suits either theme.

const STRONGEST_UNIT = 235;
const STRONGEST_CLASS = 105;

/** A colour such as #12a08f as a pixel's three low bytes. The top byte is its opacity. */
function pixelOf(colour) {
  const [red, green, blue] = [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
  return red | (green << 8) | (blue << 16);
}

/** A square canvas that is painted pixel by pixel, and stretched by CSS. */
export class Bitmap {
  constructor(canvas, side) {
    canvas.width = canvas.height = this.side = side;
    this.context = canvas.getContext("2d");
    this.image = this.context.createImageData(side, side);
    this.pixels = new Uint32Array(this.image.data.buffer);
  }

  show() {
    this.context.putImageData(this.image, 0, 0);
  }
}

/** The largest size of a unit's answers. */
export function reachOf(answers) {
  if (typeof answers === "number") return Math.abs(answers);
  let reach = 0;
  for (let at = 0; at < answers.length; at += 3) reach = Math.max(reach, Math.abs(answers[at]));
  return reach;
}

/** One unit: `high` where it answers `reach`, `low` at minus that, and clear at zero. */
export function shadeUnit(bitmap, answers, grid, reach, high, low) {
  const { side, pixels } = bitmap;
  const [above, below] = [pixelOf(high), pixelOf(low)];
  const pixelFor = (answer) => {
    const strength = Math.min(Math.abs(answer) / reach, 1);
    return (answer > 0 ? above : below) | ((strength * STRONGEST_UNIT) << 24);
  };
  if (typeof answers === "number") pixels.fill(pixelFor(answers));
  else {
    const stride = grid / side;
    for (let y = 0; y < side; y++) {
      const row = Math.floor(y * stride) * grid;
      for (let x = 0; x < side; x++) {
        pixels[y * side + x] = pixelFor(answers[row + Math.floor(x * stride)]);
      }
    }
  }
  bitmap.show();
}

/**
 * The likeliest class, the stronger the further it leads. Logits are smooth where probabilities
 * jump, so reading between the grid's logits keeps the boundary sharp at any size.
 */
export function shadeClasses(bitmap, logits, grid, colours, strongest = STRONGEST_CLASS) {
  const { side, pixels } = bitmap;
  const palette = colours.map(pixelOf);
  const firstWithLogit = colours.length - logits.length; // A lone sigmoid is measured against 0.
  const between = (pixel) =>
    Math.min(Math.max(((pixel + 0.5) * grid) / side - 0.5, 0), grid - 1.001);
  const places = Float32Array.from({ length: side }, (_, pixel) => between(pixel));
  for (let y = 0; y < side; y++) {
    const row = places[y] | 0;
    const down = places[y] - row;
    for (let x = 0; x < side; x++) {
      const column = places[x] | 0;
      const right = places[x] - column;
      const at = row * grid + column;
      let best = firstWithLogit ? 0 : -Infinity;
      let second = -Infinity;
      let winner = 0;
      for (let k = 0; k < logits.length; k++) {
        const z = logits[k];
        const upper = z[at] + (z[at + 1] - z[at]) * right;
        const lower = z[at + grid] + (z[at + grid + 1] - z[at + grid]) * right;
        const logit = upper + (lower - upper) * down;
        if (logit > best) {
          second = best;
          best = logit;
          winner = k + firstWithLogit;
        } else if (logit > second) second = logit;
      }
      const lead = best - second;
      pixels[y * side + x] = palette[winner] | (((strongest * lead) / (lead + 0.8)) << 24);
    }
  }
  bitmap.show();
}
