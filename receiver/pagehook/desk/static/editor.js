// Saving, previewing, and keeping what is typed until it is saved.
import { enableFormatting } from "./formatting.js";
import { applyChanges, changesOf, newEntry, remember } from "./sheet.js";
import { allUnsaved, dropUnsaved, keepUnsaved } from "./unsaved.js";

const one = (selector) => document.querySelector(selector);
const editor = one("[data-editor]");
const frame = one("[data-preview]");
const SIGNED_OUT =
  "You are no longer signed in, so this is not saved. Your text is kept in this browser: " +
  "open a new link in another tab, and then save here.";

// Unsaved work goes back into the form that it was typed in, whatever has happened since.
const earlier = allUnsaved().find((work) => work.key === editor.dataset.key);
if (earlier) one("[data-sheet]").outerHTML = earlier.form;
const sheet = one("[data-sheet]");
const form = sheet.outerHTML;
remember(sheet);
const typed = () => JSON.stringify(changesOf(sheet));
let { base, token, saved } = earlier ?? { base: sheet.dataset.start, token: sheet.dataset.token, saved: typed() };
let csrf = editor.dataset.csrf;
let isKept = true;
let isSaving = false;
let followed;
let previewTimer;
let previewNumber = 0;

function tell(text, isBad = false) {
  const status = one("[data-status]");
  status.textContent = text;
  status.classList.toggle("bad", isBad);
}

async function post(path, more, isRetry = false) {
  const { file, start } = sheet.dataset;
  const submission = JSON.stringify({ file, start, base, token, changes: changesOf(sheet), ...more });
  const lang = one("[data-copy]:not([hidden])")?.dataset.lang ?? "";
  const body = new URLSearchParams({ csrf, file, lang, submission });
  const answer = await fetch(path, { method: "POST", body, headers: { Accept: "application/json" } });
  if (answer.status !== 403 || isRetry) return answer;
  csrf = await (await fetch("/csrf")).text(); // they have signed in again
  return post(path, more, true);
}

function keep() {
  if (typed() === saved) return dropUnsaved();
  const title = one("[data-title]").textContent;
  const url = location.pathname + location.search;
  isKept = keepUnsaved({ key: editor.dataset.key, url, title, form, base, token, saved, changes: changesOf(sheet) });
}

/** None after a failed load: the browser's error page is out of our reach. */
function shownWindow() {
  return frame.contentDocument?.defaultView;
}

async function preview() {
  const number = ++previewNumber;
  const answer = await post("/preview").catch(() => null);
  const text = await answer?.text();
  if (number !== previewNumber || !answer) return;
  if (answer.status === 401) return tell(SIGNED_OUT, true);
  if (!answer.ok) return tell(`The preview waits. ${JSON.parse(text).error}`);
  const top = shownWindow()?.scrollY ?? 0;
  frame.onload = () => shownWindow()?.scrollTo({ top, behavior: "instant" });
  frame.contentWindow.location.replace(text);
}

/** Bring the preview to the part that is being worked on. */
function follow({ target }) {
  const above = target.matches(".source") && target.value.slice(0, target.selectionStart).match(/^#+ .*/gm);
  const field = target.closest("[data-entry]")?.querySelector("[data-field=heading], [data-field=q]");
  const heading = (above ? above.at(-1).replace(/^#+/, "") : (field?.value ?? "")).trim();
  const shown = [...(frame.contentDocument?.querySelectorAll("h1, h2, h3") ?? [])];
  const found = heading && shown.find((each) => each.textContent.trim() === heading);
  if (found && found !== followed) frame.contentWindow.scrollBy(0, found.getBoundingClientRect().top - 24);
  else if (target.matches(".title")) shownWindow()?.scrollTo(0, 0);
  followed = found;
}

function changed() {
  keep();
  tell(typed() === saved ? "" : "Not saved yet");
  clearTimeout(previewTimer);
  previewTimer = setTimeout(preview, 400);
}

function askAboutClash(result, action) {
  const dialog = one("[data-clash]");
  one("[data-reason]").textContent = result.error;
  one("[data-theirs]").innerHTML = result.theirs;
  dialog.returnValue = "";
  dialog.onclose = () => dialog.returnValue && save(action, result.over);
  dialog.showModal();
  tell("Not saved", true);
}

async function save(action, over = "") {
  if (isSaving) return;
  isSaving = true;
  const sent = typed();
  tell("Saving…");
  try {
    const answer = await post("/edit", { action, over });
    if (answer.status === 401) return tell(SIGNED_OUT, true);
    const result = await answer.json();
    if (answer.status === 409) return askAboutClash(result, action);
    if (!answer.ok) return tell(`Not saved: ${result.error}`, true);
    ({ base, token } = result);
    saved = sent;
    keep();
    one("[data-restored]").hidden = true;
    tell(result.message);
    if (result.to) location.assign(result.to);
  } catch {
    tell("The desk does not answer, so this is not saved. Your text is kept in this browser.", true);
  } finally {
    isSaving = false;
  }
}

function showLanguage(key) {
  for (const tab of sheet.querySelectorAll("[data-tab]")) tab.ariaPressed = tab.dataset.tab === key;
  for (const copy of sheet.querySelectorAll("[data-copy]")) copy.hidden = copy.dataset.copy !== key;
  history.replaceState(null, "", `${location.search}${key && "#"}${key}`);
  preview();
}

function move(button) {
  const entry = button.closest("[data-entry]");
  const list = entry.closest("[data-list]");
  const way = button.dataset.move;
  // The neighbour moves, so that the focus stays on the button.
  if (way === "up" && entry.previousElementSibling) entry.after(entry.previousElementSibling);
  if (way === "down" && entry.nextElementSibling) entry.before(entry.nextElementSibling);
  if (way !== "out") return button.scrollIntoView({ block: "nearest" });
  const hasWords = [...entry.querySelectorAll("[data-field]")].some((f) => (f.value ?? f.textContent).trim());
  if (hasWords && !confirm(`Remove this ${list.dataset.noun}?`)) return;
  entry.remove();
  list.querySelector("[data-add]").focus();
}

function add(list) {
  list.querySelector("ol").appendChild(newEntry(list)).querySelector("[data-field]").focus();
}

editor.addEventListener("input", changed);
for (const name of ["focusin", "mouseup"]) editor.addEventListener(name, follow);
editor.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  const given = button?.dataset ?? {};
  if (given.save) save(given.save);
  if ("tab" in given) showLanguage(given.tab);
  if ("flip" in given) {
    button.ariaPressed = editor.classList.toggle("flipped");
    preview();
  }
  if (given.move) move(button);
  if ("add" in given) add(button.closest("[data-list]"));
  if (given.move || "add" in given) changed();
});
addEventListener("keydown", (event) => {
  if (event.key === "s" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    save("save");
  }
});
addEventListener("beforeunload", (event) => isKept || typed() === saved || event.preventDefault());
one("[data-discard]").addEventListener("click", () => {
  if (!confirm("Discard what you had typed?")) return;
  dropUnsaved();
  saved = typed();
  location.reload();
});
enableFormatting(editor);
editor.classList.remove("loading");

if (earlier) {
  applyChanges(sheet, earlier.changes);
  one("[data-restored]").hidden = false;
  changed();
  if (isKept) dropUnsaved(earlier.name);
}
const wanted = decodeURIComponent(location.hash.slice(1));
const copy = [...sheet.querySelectorAll("[data-copy]")].find((each) => [each.dataset.copy, each.dataset.lang].includes(wanted));
if (wanted && copy) showLanguage(copy.dataset.copy);
