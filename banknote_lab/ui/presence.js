// Keeps the keys to this tab's work in sessionStorage, latest first. presence.py is the other side.

const NAME = "banknote-lab";
const MOST_KEYS = 5;
const otherTabs = new BroadcastChannel(NAME);
let question, announced;

// Inside another site's page, a browser may refuse storage. Such a tab starts anew on a reload.
function storedKeys() {
  try {
    return sessionStorage.getItem(NAME)?.split(" ") ?? [];
  } catch {
    return [];
  }
}

function store(keys) {
  try {
    sessionStorage.setItem(NAME, [...new Set(keys)].slice(0, MOST_KEYS).join(" "));
  } catch {
    // As above.
  }
}

function load(query) {
  const address = new URL(location);
  const embedding = [...address.searchParams].filter(([name]) => name.startsWith("embed"));
  address.search = new URLSearchParams([...Object.entries(query), ...embedding]);
  address.hash = "";
  location.replace(address);
}

export default function ({ data, setStateValue }) {
  if (data.question) {
    // A second question comes from a server that has lost track of this page and its widgets.
    if (question && question !== data.question) return location.reload();
    if (question) return;
    question = data.question;
    const reloaded = performance.getEntriesByType("navigation")[0]?.type === "reload";
    return setStateValue("answer", { question, keys: storedKeys(), reloaded });
  }
  const kept = storedKeys().filter((key) => key && !data.drop.includes(key));
  store(data.key ? [data.key, ...kept] : kept);
  // A duplicate of this tab has the same keys, and must learn at once that the work has moved.
  otherTabs.onmessage = ({ data: keys }) => {
    if (storedKeys().some((key) => keys.includes(key))) setStateValue("news", Date.now());
  };
  if (data.news !== announced) otherTabs.postMessage((announced = data.news).split(" "));
  if (data.load) load(data.load);
}
