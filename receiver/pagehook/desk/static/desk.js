// Conveniences on every screen. Each screen but the editors works without them.
import { allUnsaved } from "./unsaved.js";

const one = (selector) => document.querySelector(selector);

addEventListener("keydown", (event) => {
  const isTyping = event.target.closest("textarea, select, dialog, [contenteditable], input:not([type=checkbox])");
  if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  // By its place too, for keyboards of other scripts.
  const key = /^[\x00-\x7f]+$/.test(event.key) ? event.key : event.code.replace("Key", "");
  const target = one(`[aria-keyshortcuts="${CSS.escape(key.toLowerCase())}"]`);
  if (!target) return;
  event.preventDefault();
  if (target.matches("input")) target.select();
  else target.click();
});

addEventListener("submit", (event) => {
  const form = event.target;
  let question = form.dataset.confirm;
  if (form.matches("[data-many]") && event.submitter.value === "approve") {
    const count = form.querySelectorAll("[name=held]:checked").length;
    if (count > 1) question = `Publish these ${count} articles?`;
  }
  if (question && !confirm(question)) event.preventDefault();
});

addEventListener("click", (event) => {
  const link = event.target.closest("[data-shows]");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const frame = one("[data-preview]");
  frame.src = link.href;
  frame.scrollIntoView({ block: "nearest" });
});

const all = one("[data-all]");
if (all) {
  all.hidden = false;
  all.addEventListener("change", (event) => {
    for (const box of document.querySelectorAll("[name=held]")) box.checked = event.target.checked;
  });
}

const filters = one("[data-filters]");
if (filters) {
  let timer, asked;
  const search = async () => {
    const given = [...new FormData(filters)].filter(([, value]) => value);
    const url = (asked = `/articles?${new URLSearchParams(given)}`);
    const answer = await fetch(url);
    const page = new DOMParser().parseFromString(await answer.text(), "text/html");
    if (url !== asked) return;
    if (!answer.ok) return location.assign(url);
    for (const part of ["[data-count]", "[data-results]"]) {
      one(part).replaceChildren(...page.querySelector(part).childNodes);
    }
    history.replaceState(null, "", url);
  };
  filters.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(search, 150);
  });
}

const unsaved = one("[data-unsaved]");
for (const work of unsaved ? allUnsaved() : []) {
  const link = Object.assign(document.createElement("a"), { href: work.url, textContent: work.title, dir: "auto" });
  unsaved.querySelector("ul").appendChild(document.createElement("li")).append(link);
  unsaved.hidden = false;
}
