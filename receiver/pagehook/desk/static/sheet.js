// The editor's form as data. Only what differs from how it was served is told to the server.
const served = new WeakMap();

const valueOf = (field) => ("value" in field ? field.value : field.innerHTML);
const setValue = (field, value) => ("value" in field ? (field.value = value) : (field.innerHTML = value));
const entriesOf = (list) => [...list.querySelector("ol").children];
const listsOf = (copy) => [...copy.querySelectorAll("[data-list]")];
const fieldsOf = (part) =>
  [...part.querySelectorAll("[data-field]")].filter(
    (field) => field.closest("[data-entry], [data-copy], [data-shared]") === part,
  );

export function remember(part) {
  for (const field of part.querySelectorAll("[data-field]")) served.set(field, valueOf(field));
}

function changedIn(part) {
  const changed = fieldsOf(part).filter((field) => valueOf(field) !== served.get(field));
  return Object.fromEntries(changed.map((field) => [field.dataset.field, valueOf(field)]));
}

export function changesOf(sheet) {
  const copies = {};
  for (const copy of sheet.querySelectorAll("[data-copy]")) {
    const lists = listsOf(copy).map((list) => [
      list.dataset.list,
      entriesOf(list).map((entry) => ({
        was: "was" in entry.dataset ? Number(entry.dataset.was) : null,
        fields: changedIn(entry),
      })),
    ]);
    copies[copy.dataset.copy] = { fields: changedIn(copy), lists: Object.fromEntries(lists) };
  }
  return { fields: changedIn(sheet.querySelector("[data-shared]")), copies };
}

export function newEntry(list) {
  const entry = document.importNode(list.querySelector("template").content.firstElementChild, true);
  remember(entry);
  return entry;
}

function fill(part, values) {
  for (const field of fieldsOf(part)) {
    if (field.dataset.field in values) setValue(field, values[field.dataset.field]);
  }
  return part;
}

/** The reverse of `changesOf`, on a sheet as it was served. */
export function applyChanges(sheet, changes) {
  fill(sheet.querySelector("[data-shared]"), changes.fields);
  for (const copy of sheet.querySelectorAll("[data-copy]")) {
    const { fields, lists } = changes.copies[copy.dataset.copy];
    fill(copy, fields);
    for (const list of listsOf(copy)) {
      const before = entriesOf(list);
      const after = lists[list.dataset.list].map((each) => fill(before[each.was] ?? newEntry(list), each.fields));
      list.querySelector("ol").replaceChildren(...after);
    }
  }
}
