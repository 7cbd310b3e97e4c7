const PAGE_SIZE = 10;
const form = document.getElementById("ph-search");
const status = document.getElementById("ph-search-status");
const list = document.getElementById("ph-search-results");
const more = document.getElementById("ph-search-more");
let remaining = [];
let latest = 0;

function element(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

// The excerpt is HTML. Only its text and its highlights are taken from it.
function excerpt(html) {
  const nodes = new DOMParser().parseFromString(html, "text/html").body.childNodes;
  return [...nodes].map((node) =>
    node.nodeName === "MARK" ? element("mark", node.textContent) : node.textContent,
  );
}

function teaser(result) {
  const link = element("a", result.meta.title);
  // A page is indexed as a/b.html for /a/b, a/b/index.html for /a/b/ and a/b.htm for /a/b.html.
  const spelt = result.raw_url.replace(/(\/)index\.html$|\.html$/, "$1").replace(/\.htm$/, ".html");
  // A folder that the host would not upload is stored under another name.
  const address = spelt.replaceAll("/_ph-", "/");
  const path = address.split("/").map(encodeURIComponent).join("/");
  link.href = form.dataset.base + path;
  return element("li", element("div", element("h3", link), element("p", ...excerpt(result.excerpt))));
}

async function showMore(search, replace) {
  const results = await Promise.all(remaining.splice(0, PAGE_SIZE).map((result) => result.data()));
  if (search !== latest) return;
  list[replace ? "replaceChildren" : "append"](...results.map(teaser));
  more.hidden = remaining.length === 0;
}

async function run() {
  const search = ++latest;
  const query = form.q.value.trim();
  history.replaceState(null, "", query ? `?${new URLSearchParams({ q: query })}` : location.pathname);
  try {
    const pagefind = await import(`${form.dataset.index}/pagefind.js`);
    const found = query ? await pagefind.debouncedSearch(query, {}, 100) : { results: [] };
    if (found === null || search !== latest) return;
    remaining = found.results;
    const message = remaining.length ? form.dataset.results : form.dataset.none;
    status.textContent = query && message.replace("{number}", remaining.length);
    await showMore(search, true);
  } catch {
    status.textContent = form.dataset.unavailable;
  }
}

form.addEventListener("input", run);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  run();
});
more.addEventListener("click", () => showMore(latest, false));
form.q.value = new URLSearchParams(location.search).get("q") ?? "";
if (form.q.value) run();
