// Bold, italic, links and lists. execCommand is the only way to them that keeps the browser's undo.
const dialog = document.querySelector("[data-link]");
const address = dialog.querySelector("input");

function completed(typed) {
  if (/^(https?:|mailto:|tel:|[/#])/i.test(typed)) return typed;
  return /^[^\s/]+@[^\s/]+$/.test(typed) ? `mailto:${typed}` : `https://${typed}`;
}

function askForLink(text) {
  const selection = getSelection();
  const start = selection.anchorNode;
  const link = (start.closest ? start : start.parentElement).closest("a");
  if (link && text.contains(link)) selection.selectAllChildren(link);
  const range = selection.getRangeAt(0).cloneRange();
  address.value = link?.getAttribute("href") ?? "";
  dialog.returnValue = "";
  dialog.onclose = () => {
    text.focus();
    selection.removeAllRanges();
    selection.addRange(range);
    const typed = address.value.trim();
    if (dialog.returnValue === "set" && typed) document.execCommand("createLink", false, completed(typed));
    else if (dialog.returnValue) document.execCommand("unlink");
  };
  dialog.showModal();
}

export function enableFormatting(editor) {
  document.execCommand("defaultParagraphSeparator", false, "p");
  // A press on a tool must not take the selection away.
  editor.addEventListener("mousedown", (event) => event.target.closest("[data-command]") && event.preventDefault());
  editor.addEventListener("click", (event) => {
    const tool = event.target.closest("[data-command]");
    if (event.target.closest(".prose a")) event.preventDefault();
    if (!tool) return;
    const text = tool.closest(".rich").querySelector(".prose");
    text.focus();
    if (tool.dataset.command === "link") askForLink(text);
    else document.execCommand(tool.dataset.command);
  });
  editor.addEventListener("keydown", (event) => {
    if (event.key === "k" && (event.ctrlKey || event.metaKey) && event.target.matches(".prose")) {
      event.preventDefault();
      askForLink(event.target);
    }
  });
  // From elsewhere only the words: what comes with them is no part of the article.
  let copied = "";
  const words = (text) => text.replace(/\s+/g, "");
  for (const name of ["copy", "cut"]) editor.addEventListener(name, () => (copied = words(`${getSelection()}`)));
  editor.addEventListener("paste", (event) => {
    const pasted = event.clipboardData.getData("text/plain");
    if (!event.target.closest(".prose") || (copied && words(pasted) === copied)) return;
    event.preventDefault();
    document.execCommand("insertText", false, pasted.replace(/(\r?\n)+/g, "\n"));
  });
}
