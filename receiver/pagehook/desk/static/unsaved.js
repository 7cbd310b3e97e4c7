// What was typed and not saved. Each tab keeps its own, so two tabs never overwrite each other.
const PREFIX = "pagehook-unsaved ";
const own = PREFIX + crypto.getRandomValues(new Uint32Array(2)).join("-");

/** Newest first. */
export function allUnsaved() {
  const names = Object.keys(localStorage).filter((name) => name.startsWith(PREFIX));
  const found = names.map((name) => ({ ...JSON.parse(localStorage.getItem(name)), name }));
  return found.sort((a, b) => b.at - a.at);
}

/** False if the browser has no room for it. */
export function keepUnsaved(work) {
  try {
    localStorage.setItem(own, JSON.stringify({ ...work, at: Date.now() }));
    return true;
  } catch {
    return false;
  }
}

export function dropUnsaved(name = own) {
  localStorage.removeItem(name);
}
