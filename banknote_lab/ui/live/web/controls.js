// Controls that Python describes: drop-down settings, and rows of buttons that stay pressed.

import { button, element, refill } from "./dom.js";

/** Drop-downs are kept while they can be, so that an open one does not close under the pointer. */
export function showChoices(parent, choices, act) {
  const shape = JSON.stringify(choices.map(({ name, options }) => [name, options]));
  if (parent.shape !== shape) {
    parent.shape = shape;
    refill(
      parent,
      choices.map((choice) => dropDown(choice, act)),
    );
  }
  for (const { name, value } of choices) parent.querySelector(`[name="${name}"]`).value = value;
}

function dropDown({ name, label, help, options }, act) {
  const select = element(
    "select",
    { name, ariaLabel: label, onchange: () => act({ do: "set", name, value: select.value }) },
    ...options.map(([value, text]) => new Option(text, value)),
  );
  return element("label", { className: name, title: help }, element("span", {}, label), select);
}

/** Each chip has a `name`, a `text`, whether it is `on`, and perhaps an `icon` and a `label`. */
export function showChips(parent, chips, onPress) {
  const made = chips.map((chip) => {
    const { name, text, on, icon, label = null } = chip;
    const properties = { name, className: "chip", ariaPressed: String(on), ariaLabel: label };
    const node = button(element("span", {}, text), () => onPress(chip), properties);
    if (label) node.title = label;
    if (icon) node.prepend(icon);
    return node;
  });
  refill(parent, made);
}
