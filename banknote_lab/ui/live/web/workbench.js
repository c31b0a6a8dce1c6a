// The network's drawing, made to be handled: point at units and links, edit weights, resize layers.

import { brief, button, clamp, element, partsOf, pointerIn, refill, setText } from "./dom.js";
import { weightIndex } from "./forward.js";
import { Network } from "./network.js";

const HEADROOM = 32;
const NEIGHBOURS = { ArrowUp: -1, ArrowLeft: -1, ArrowDown: 1, ArrowRight: 1 };

export class Workbench {
  /** `act` sends a change to Python, `redraw` asks for a frame, and `pause` stops the clock. */
  constructor(root, { act, redraw, pause }) {
    Object.assign(this, { root, act, redraw, pause, parts: partsOf(root) });
    const onLayout = (layers) => this.#fitControls(layers);
    this.network = new Network(root, { headroom: HEADROOM, onLayout, tag: "button" });
    this.#listenToLinks(this.network.links);
    this.#listenToEditor(this.parts);
  }

  setScene(scene, answers, theme) {
    if (String(scene.sizes) !== String(this.scene?.sizes) || scene.member || this.scene.member) {
      this.unit = this.link = null;
      this.#closeEditor();
    }
    Object.assign(this, { scene, answers });
    this.network.setScene(answers, theme);
  }

  draw() {
    const { answers, link, edited, parts } = this;
    const index = edited ? weightIndex(answers.sizes, edited) : link?.index;
    this.network.draw({ unit: edited ? null : this.unit, index });
    parts.tip.hidden = !link || Boolean(edited);
    if (link) {
      const ends = `${answers.nameOf(link.from)} → ${answers.nameOf(link.to)}`;
      const among = link.sources.length > 1 ? `, the strongest of ${link.sources.length}` : "";
      setText(parts.tip, `${ends}: weight ${brief(answers.parameters[link.index])}${among}`);
    }
  }

  #dwellOn(unit) {
    this.unit = unit;
    this.redraw();
  }

  #fitControls(layers) {
    const { tiles } = this.network;
    tiles.forEach(({ node, place }, at) => {
      node.ariaLabel = this.answers.nameOf(place);
      node.tabIndex = place === layers[place.layer].units[0] ? 0 : -1;
      node.onpointerenter = node.onfocus = () => this.#dwellOn(place);
      node.onpointerleave = ({ pointerType }) => {
        if (pointerType !== "touch") this.#dwellOn(null);
      };
      node.onblur = () => this.#dwellOn(null);
      node.onkeydown = (event) => {
        if (!(event.key in NEIGHBOURS)) return;
        event.preventDefault();
        tiles[at + NEIGHBOURS[event.key]]?.node.focus();
      };
      // A finger cannot hover, so its tap only enlarges the unit.
      node.onclick = ({ pointerType }) => {
        if (place.layer === 0 || pointerType === "touch") return;
        this.#edit(
          { layer: place.layer - 1, source: 0, unit: place.unit },
          { x: place.x + place.tile, y: place.y + place.tile / 2 },
          node,
        );
      };
    });
    const isTight = this.root.clientWidth / layers.length < 76;
    this.parts.sizers.classList.toggle("tight", isTight);
    refill(
      this.parts.sizers,
      layers.slice(1, -1).map((shape, at) => this.#sizer(shape, at)),
    );
  }

  #sizer({ size, left, right }, layer) {
    const resize = (sign, verb, by, disabled) =>
      button(sign, () => this.act({ do: "resize", layer, by }), {
        ariaLabel: `${verb} layer ${layer + 1}`,
        name: `resize.${layer}.${by}`,
        disabled,
      });
    return element(
      "div",
      { className: "stepper", style: `left:${(left + right) / 2}px` },
      resize("−", "Remove a unit from", -1, size === 1),
      element("input", {
        type: "number",
        name: `units.${layer}`,
        ariaLabel: `Units in layer ${layer + 1}`,
        value: size,
        min: 1,
        max: this.scene.most.units,
        required: true,
        onchange: ({ target }) =>
          target.reportValidity() && this.act({ do: "resize", layer, by: target.value - size }),
      }),
      resize("+", "Add a unit to", 1, size === this.scene.most.units),
    );
  }

  #listenToLinks(links) {
    const { canvas } = links;
    const point = (link) => {
      if (link === this.link) return;
      this.link = link;
      canvas.style.cursor = link ? "pointer" : "";
      this.redraw();
    };
    canvas.onpointermove = (event) => {
      const place = pointerIn(canvas, event);
      const link = links.near(place);
      point(link);
      this.#placeNear(this.parts.tip, place, link?.sources.length > 1 ? 420 : 260, 28);
    };
    canvas.onpointerleave = () => point(null);
    canvas.onclick = (event) => {
      const place = pointerIn(canvas, event);
      const link = links.near(place);
      this.#dwellOn(null);
      if (link) this.#edit(link.weight, place);
      else this.#closeEditor();
    };
  }

  #listenToEditor({ editor, source, value, cancel }) {
    source.onchange = () => this.#showWeight({ ...this.edited, source: source.selectedIndex });
    cancel.onclick = () => this.#closeEditor();
    editor.onkeydown = ({ key }) => {
      if (key === "Escape") this.#closeEditor();
    };
    editor.onsubmit = (event) => {
      event.preventDefault();
      if (!value.readOnly) this.act({ do: "edit", ...this.edited, value: value.valueAsNumber });
      this.#closeEditor();
    };
  }

  #edit(weight, place, opener) {
    const { answers, parts } = this;
    const { layer, unit } = weight;
    const names = Array.from({ length: answers.sizes[layer] }, (_, source) =>
      layer === 0 ? answers.inputNames[source] : answers.nameOf({ layer, unit: source }),
    );
    parts.set.hidden = parts.value.readOnly = Boolean(this.scene.member);
    parts.fixed.hidden = !this.scene.member;
    parts.cancel.textContent = this.scene.member ? "Close" : "Cancel";
    this.pause();
    this.opener = opener?.name;
    parts.target.textContent = answers.nameOf({ layer: layer + 1, unit });
    parts.source.replaceChildren(...[...names, "Its bias"].map((name) => new Option(name)));
    parts.editor.hidden = false;
    this.#placeNear(parts.editor, place, parts.editor.offsetWidth, parts.editor.offsetHeight);
    this.#showWeight(weight);
    parts.value.focus({ preventScroll: true });
    parts.value.select();
  }

  #showWeight(weight) {
    const { sizes, parameters } = this.answers;
    this.edited = weight;
    this.parts.source.selectedIndex = weight.source;
    this.parts.value.value = Number(parameters[weightIndex(sizes, weight)].toPrecision(4));
    this.redraw();
  }

  #closeEditor() {
    if (!this.edited) return;
    this.edited = null;
    this.parts.editor.hidden = true;
    this.network.tiles.find(({ node }) => node.name === this.opener)?.node.focus();
    this.redraw();
  }

  #placeNear(card, { x, y }, width, height) {
    const { clientWidth, clientHeight } = this.root;
    card.style.left = `${clamp(x + 14, 0, clientWidth - width)}px`;
    card.style.top = `${y + 14 + height > clientHeight ? y - 14 - height : y + 14}px`;
  }
}
