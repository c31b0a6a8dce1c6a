// Small helpers for elements and canvases. Text always goes in as text, never as HTML.

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function button(text, onclick, properties = {}) {
  return element("button", { type: "button", onclick, ...properties }, text);
}

/** The descendants that have a `data-part`, by that name. */
export function partsOf(root) {
  const parts = [...root.querySelectorAll("[data-part]")];
  return Object.fromEntries(parts.map((part) => [part.dataset.part, part]));
}

export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/** Replace the children, and give the keyboard's focus to the new one of the same name. */
export function refill(parent, children) {
  const focused = parent.getRootNode().activeElement;
  const name = parent.contains(focused) && focused.name;
  parent.replaceChildren(...children);
  if (name) parent.querySelector(`[name="${name}"]`)?.focus({ preventScroll: true });
}

/** A cleared context that draws in CSS pixels, sharply on any screen. */
export function cleared(canvas, width, height) {
  const [across, down] = [width, height].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) {
    Object.assign(canvas, { width: across, height: down });
  }
  const context = canvas.getContext("2d");
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, width, height);
  return context;
}

export function pointerIn(target, event) {
  const box = target.getBoundingClientRect();
  return { x: event.clientX - box.left, y: event.clientY - box.top };
}

export function themeOf(root) {
  const style = getComputedStyle(root);
  const read = (name) => style.getPropertyValue(name).trim();
  return {
    text: read("--st-text-color"),
    background: read("--st-background-color"),
    border: read("--st-border-color"),
    font: read("--st-font"),
    positive: read("--positive"),
    negative: read("--negative"),
  };
}

export const wantsStillness = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export const whole = new Intl.NumberFormat("en").format;

export const brief = (number) => String(Number(number.toPrecision(3))).replace("-", "−");

/** Python sends float32 arrays as base64. */
export function unpack(text) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = characters.charCodeAt(at);
  return new Float32Array(bytes.buffer);
}
