// The forward pass over every place of the plane. It is all the maths that the browser does.

const sigmoid = (z) => 1 / (1 + Math.exp(-z));

const ACTIVATIONS = {
  identity: (z) => z,
  relu: (z) => (z > 0 ? z : 0),
  sigmoid,
  tanh: (z) => 2 * sigmoid(2 * z) - 1, // Several times as quick as Math.tanh.
};

/** Where a weight lies among the parameters. The source after the last is the bias. */
export function weightIndex(sizes, { layer, source, unit }) {
  let start = 0;
  for (let before = 0; before < layer; before++) start += (sizes[before] + 1) * sizes[before + 1];
  return start + source * sizes[layer + 1] + unit;
}

/** Z = W·A + b for one unit. An input that is the same at every place is a plain number. */
function weigh(inputs, parameters, first, stride, sums) {
  let level = parameters[first + inputs.length * stride];
  sums.fill(0);
  inputs.forEach((input, source) => {
    const weight = parameters[first + source * stride];
    if (typeof input === "number") level += weight * input;
    else for (let at = 0; at < sums.length; at++) sums[at] += weight * input[at];
  });
  for (let at = 0; at < sums.length; at++) sums[at] += level;
}

function softmax(logits, chances) {
  for (let at = 0; at < logits[0].length; at++) {
    let top = -Infinity;
    let total = 0;
    for (const logit of logits) top = Math.max(top, logit[at]);
    for (let k = 0; k < logits.length; k++) total += chances[k][at] = Math.exp(logits[k][at] - top);
    for (const chance of chances) chance[at] /= total;
  }
}

function apply(activation, sums, outputs) {
  for (let at = 0; at < sums.length; at++) outputs[at] = activation(sums[at]);
}

export class Forward {
  constructor(sizes, activation, inputs, places) {
    const blank = (units) => Array.from({ length: units }, () => new Float32Array(places));
    this.sizes = sizes;
    this.activation = ACTIVATIONS[activation];
    /** What each unit answers at each place: the inputs first, the probabilities last. */
    this.layers = [inputs, ...sizes.slice(1).map(blank)];
    this.logits = blank(sizes.at(-1));
  }

  run(parameters) {
    const { sizes, layers, logits } = this;
    for (let layer = 0; layer < sizes.length - 1; layer++) {
      const isLast = layer === sizes.length - 2;
      (isLast ? logits : layers[layer + 1]).forEach((sums, unit) => {
        const first = weightIndex(sizes, { layer, source: 0, unit });
        weigh(layers[layer], parameters, first, sizes[layer + 1], sums);
        if (!isLast) apply(this.activation, sums, sums);
      });
    }
    if (logits.length === 1) apply(sigmoid, logits[0], layers.at(-1)[0]);
    else softmax(logits, layers.at(-1));
  }
}
