// Published as ph-search/pagefind.js: Pagefind's own API, over all the shards of the page's
// language. `open` is for the bundled search.js, and the rest is for a theme's own script.

const FOLDER = new URL(".", import.meta.url).pathname;
let failedImports = 0;

// { shards: [{ folder, version, pages, hasStemmer }], isPartial }, as the index is now.
export async function describe(lang) {
  const response = await fetch(`${FOLDER}shards.json?ts=${Date.now()}`, { cache: "no-store" });
  if (!response.ok) throw new Error(`${response.url}: ${response.status}`);
  const languages = await response.json();
  const tag = lang.toLowerCase();
  const size = ({ shards }) => shards.reduce((sum, shard) => sum + shard.pages, 0);
  const [largest] = Object.values(languages).sort((a, b) => size(b) - size(a));
  return languages[tag] ?? languages[tag.split("-")[0]] ?? largest;
}

// A browser never imports the same URL twice, even if the first try failed.
function importEngine() {
  return import(`${FOLDER}engine.js?try=${failedImports}`).catch((error) => {
    failedImports++;
    throw error;
  });
}

// Ends whatever was opened before. Pagefind splits a query by the page's `lang`, or by `splitAs`.
export async function open(lang, optionsOf, splitAs = lang) {
  const [description, pagefind] = await Promise.all([describe(lang), importEngine()]);
  const [first, ...others] = description.shards.map((shard) => `${FOLDER}${shard.folder}/`);
  if (!first) throw new Error("the index is being made again");
  await pagefind.destroy();
  await pagefind.options({ ...optionsOf(0), basePath: first });
  const root = document.documentElement;
  const own = root.lang;
  root.lang = splitAs;
  await pagefind.init().finally(() => (root.lang = own));
  if (others.length) await pagefind.preload(""); // a merge would wait for ever if this failed
  await Promise.all(others.map((path, number) => pagefind.mergeIndex(path, optionsOf(number + 1))));
  return { pagefind, description };
}

let given = {};
let opened = null;

function merged(method) {
  return async (...parameters) => {
    opened ??= open(document.documentElement.lang, () => given);
    const { pagefind } = await opened.catch((error) => {
      opened = null;
      throw error;
    });
    return pagefind[method](...parameters);
  };
}

export const init = merged("init");
export const search = merged("search");
export const debouncedSearch = merged("debouncedSearch");
export const preload = merged("preload");
export const filters = merged("filters");
export const mergeIndex = merged("mergeIndex");

export async function destroy() {
  const before = opened;
  [given, opened] = [{}, null];
  await before?.then(({ pagefind }) => pagefind.destroy()).catch(() => {});
}

export async function options({ basePath, ...more }) {
  [given, opened] = [{ ...given, ...more }, null]; // Pagefind would set them on the first shard alone
}
