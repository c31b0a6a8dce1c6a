// Streamlit runs this file alone, again for every message. The other modules arrive as text with
// the first message, so they need neither a build step nor an address of their own.

const mounted = new WeakMap();
const addresses = new Map();

function addressOf(name, files) {
  if (!addresses.has(name)) {
    const linked = files[name].replace(
      /from "\.\/(.+?)"/g,
      (_, imported) => `from "${addressOf(imported, files)}"`,
    );
    const source = `${linked}\n//# sourceURL=${name}`;
    addresses.set(name, URL.createObjectURL(new Blob([source], { type: "text/javascript" })));
  }
  return addresses.get(name);
}

async function mount(parent, { page, files }, send) {
  const { start, styles } = await import(addressOf(`${page}.js`, files));
  const root = document.createElement("div");
  const rules = styles.map((name) => files[`${name}.css`]).join("");
  root.innerHTML = `<style>${rules}</style>${files[`${page}.html`]}`;
  parent.append(root);
  return start(root.lastElementChild, send, files);
}

export default function ({ parentElement, data, setTriggerValue }) {
  const send = (request) => setTriggerValue("request", request);
  if (!mounted.has(parentElement)) {
    if (!data.files) return send({}); // An empty request is answered with everything.
    mounted.set(parentElement, mount(parentElement, data, send));
  }
  const picture = mounted.get(parentElement);
  picture.then((started) => started.receive(data.message));
  return () => picture.then((started) => started.stop());
}
