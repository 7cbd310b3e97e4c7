// Pagefind is asked for one word at a time, because its own search wants every word on the page,
// and answers an unknown word with any word that it begins with. docs/search.md has the rules.

const PAGE_SIZE = 10;
const MOST_TERMS = 16;
const form = document.getElementById("ph-search");
const status = document.getElementById("ph-search-status");
const list = document.getElementById("ph-search-results");
const more = document.getElementById("ph-search-more");
const lang = form.dataset.lang ?? (document.documentElement.lang || "en");
const isSegmented = /^(zh|ja|th)\b/.test(lang); // by Pagefind, into words that we cannot count

// The terms of a query

const UNSPACED = /([\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}ー]+)/u;
const WORD = /[\p{L}\p{N}\p{M}]+(?:['_./-]+[\p{L}\p{N}\p{M}]+)*|\p{Extended_Pictographic}/gu;
const QUOTED = /["“”„«»「]([^"“”„«»」]+)["“”«»」]/;
const commonWords = new Set(form.dataset.commonWords?.split(" ").map(fold));

function fold(text) {
  const letters = text.normalize("NFKD").toLowerCase().replaceAll("ß", "ss");
  return letters.replace(/[^\p{L}\p{N}\p{Extended_Pictographic}]/gu, "");
}

function wordsOf(text) {
  return text.split(UNSPACED).flatMap((part, number) => {
    if (number % 2 === 0) {
      const words = part.match(WORD) ?? [];
      return words.map((word) => ({ text: word.replace(/^\p{L}{1,2}'(?=\p{L}{3})|'s$/giu, "") }));
    }
    return unspacedWordsOf(part);
  });
}

// The browser leaves a word that it does not know in single characters, so those are joined again.
// The index may have split the text elsewhere, so what is doubtful only helps to rank.
function unspacedWordsOf(text) {
  const isStray = (word) => /^\p{sc=Han}$/u.test(word) && !isCommon(word);
  const runs = [];
  for (const { segment } of new Intl.Segmenter(lang, { granularity: "word" }).segment(text)) {
    if (isStray(segment) && isStray(runs.at(-1)?.[0] ?? "")) runs.at(-1).push(segment);
    else runs.push([segment]);
  }
  return runs.flatMap((run) => {
    const words = run.length === 1 ? run : run.slice(1).map((next, place) => run[place] + next);
    return words.map((word) => ({
      text: word,
      isOptional: run.length > 2 || (word.length === 1 && runs.length > 1),
    }));
  });
}

function isCommon(word) {
  const has = (text) => commonWords.has(fold(text));
  return has(word) || (/^\p{sc=Han}+$/u.test(word) && [...word].every(has));
}

function termsOf(query) {
  const typed = query.normalize("NFKC").replace(/[’ʼ]/g, "'").replace(/\p{Cf}/gu, "");
  const terms = typed.split(QUOTED).flatMap((part, number) => {
    const isPhrase = number % 2 && fold(part) && !UNSPACED.test(part);
    return isPhrase ? [{ text: part.trim(), isPhrase }] : wordsOf(part);
  });
  return telling(terms);
}

function telling(terms) {
  const distinct = [...new Map(terms.map((term) => [fold(term.text), term])).values()];
  const rare = distinct.filter((term) => term.isPhrase || !isCommon(term.text));
  const chosen = (rare.length ? rare : distinct).slice(0, MOST_TERMS);
  return chosen.some((term) => !term.isOptional) ? chosen : chosen.map(({ text }) => ({ text }));
}

// The pages that have a term. Each is a hit: { result, score, places, fields }

const UNSEARCHED_FIELDS = ["date", "type", "image"];
const SAMPLES = 12; // pages that may be read to tell whether a word begins a real one
const NEAR = 4; // words

// Pagefind's results, each with its shard. Its ids are unique only within one.
async function resultsOf(index, text) {
  const { results } = await index.pagefind.search(text);
  return results.map((result) => {
    const shard = Math.max(0, Math.round(Math.log(result.score) / Math.log(SHARD_WEIGHT)));
    const score = result.score / SHARD_WEIGHT ** shard;
    return { ...result, id: `${result.id} ${shard}`, shard, score };
  });
}

async function lookUp(index, text) {
  const results = await resultsOf(index, text);
  // A score is a multiple of the word's rarity in one shard. This makes it that in all of them.
  const factors = index.shards.map(({ pages }, shard) => {
    const count = results.filter((result) => result.shard === shard).length;
    return rarityOf(results.length, index.size) / rarityOf(count, pages);
  });
  const hits = results.map((result) => ({
    result,
    score: result.score * factors[result.shard],
    places: result.words,
    fields: (result.matchedMetaFields ?? []).filter((name) => !UNSEARCHED_FIELDS.includes(name)),
  }));
  hits.sort((a, b) => b.score - a.score);
  return hits.filter((hit) => hit.places.length || hit.fields.length);
}

function rarityOf(count, pages) {
  return Math.log(1 + (Math.max(pages - count, 0) + 0.5) / (count + 0.5));
}

// The word or phrase itself, in any inflection. Only an unquoted look-up gives scores.
async function lookUpWhole(index, text, hits) {
  const results = await resultsOf(index, `"${text}"`);
  const ids = new Set(results.map((result) => result.id));
  if (!ids.size) return [];
  return (hits ?? (await lookUp(index, text))).filter((hit) => ids.has(hit.result.id));
}

async function wordHits(index, word) {
  const hits = await lookUp(index, word);
  const whole = await lookUpWhole(index, word, hits);
  const known = new Set(whole);
  const others = hits.filter((hit) => !known.has(hit));
  const folded = fold(word);
  const isLetters = folded.length < 3 && !UNSPACED.test(word);
  const longer = isLetters && whole.length ? [] : await longerHits(index, folded, whole, others);
  const longest = longer.length ? Infinity : folded.length + 3 * !isLetters;
  return [
    ...whole.map((hit) => ({ ...hit, longest })),
    ...longer.map((hit) => ({ ...hit, isWeak: whole.length > 0 })),
  ];
}

// Pagefind adds whatever begins with the stem: "category" for "cats". A shard that has nothing of
// the kind gives a shorter word instead, so each one that lacks the word is judged by itself.
async function longerHits(index, word, whole, others) {
  const withWord = new Set(whole.map((hit) => hit.result.shard));
  const within = (shards) => others.filter((hit) => shards.includes(hit.result.shard));
  const ifShown = async (hits, samples, start) =>
    (await showsWord(hits.slice(0, samples), start)) ? hits : [];
  const lacking = [...index.shards.keys()].filter((shard) => !withWord.has(shard));
  const samples = whole.length ? 1 : Math.max(4, Math.ceil(SAMPLES / lacking.length));
  const groups = await Promise.all([
    ifShown(within([...withWord]), 1, word.slice(0, 5)),
    ...lacking.map((shard) => ifShown(within([shard]), samples, word)),
  ]);
  return groups.flat();
}

async function showsWord([first, ...rest], start) {
  const matched = async (hit) => {
    const page = await hit.result.data();
    const words = page.content.split(" ");
    const found = isSegmented ? words : hit.places.map((place) => words[place] ?? "");
    return [...found, ...hit.fields.flatMap((name) => page.meta[name].split(" "))].map(fold);
  };
  const has = (words, text) => words.some((word) => word.includes(text));
  if (!first) return false;
  const words = await matched(first);
  if (has(words, start)) return true;
  // Half a word can be longer than the stem, as "runni" is, and only some pages have that form.
  if (!has(words, start.slice(0, Math.max(3, Math.ceil(start.length * 0.6))))) return false;
  return has((await Promise.all(rest.map(matched))).flat(), start);
}

// The pages that have both, close together.
function together(heads, tails, steps) {
  const byId = new Map(tails.map((hit) => [hit.result.id, hit]));
  return heads.flatMap((head) => {
    const tail = byId.get(head.result.id);
    const places = tail ? closePlaces(head.places, tail.places, steps) : [];
    if (!places.length) return [];
    const fields = head.fields.filter((name) => tail.fields.includes(name));
    return [{ result: head.result, score: (head.score + tail.score) / 2, places, fields }];
  });
}

function closePlaces(first, second, steps) {
  const others = new Set(second);
  return first.flatMap((place) => {
    const step = steps.find((step) => others.has(place + step));
    return step === undefined ? [] : [place, place + step];
  });
}

const NEXT = [0, 1];
const AROUND = Array.from({ length: 2 * NEAR + 1 }, (_, step) => step - NEAR);

// "Zertifikatskette" as "Kette der Zertifikate", and 浏览器 as 浏览 and 器.
async function compoundHits(index, word) {
  const [shortest, steps] = UNSPACED.test(word) ? [1, NEXT] : [4, AROUND];
  let tries = 3;
  for (let cut = Math.min(word.length - shortest, 20); cut >= shortest && tries; cut--) {
    const heads = await lookUpWhole(index, word.slice(0, cut));
    if (!heads.length) continue;
    const tail = word.slice(cut);
    let tails = await (shortest === 1 ? termHits(index, { text: tail }) : lookUpWhole(index, tail));
    // The last part is often a noun made from the page's verb: "-verlängerung", "verlängern".
    if (tail.length >= 9) tails = either(tails, await lookUpWhole(index, tail.slice(0, -3)));
    const hits = together(heads, tails, steps);
    if (hits.length) return hits;
    tries--;
  }
  return [];
}

async function termHits(index, { text, isPhrase }) {
  if (isPhrase) return phraseHits(index, text);
  const parts = text.split(/[_./-]+/);
  let hits = await wordHits(index, text);
  if (parts.length > 1 && parts.length <= NEAR && parts.every((part) => part.length > 1)) {
    const apart = await Promise.all(parts.map((part) => lookUpWhole(index, part)));
    hits = either(hits, apart.reduce((heads, tails) => together(heads, tails, AROUND)));
  } else if (!hits.length || (UNSPACED.test(text) && text.length > 2)) {
    hits = either(hits, await compoundHits(index, text));
  }
  // Where Pagefind knows no endings, as in Korean or Czech, the last letters are taken for one.
  for (const stem of index.hasStemmer || UNSPACED.test(text) ? [] : [-1, -2]) {
    const shorter = text.slice(0, stem);
    if (!hits.length && fold(shorter).length >= 4) hits = await lookUpWhole(index, shorter);
  }
  return hits;
}

async function phraseHits(index, phrase) {
  const [hits, results] = await Promise.all([lookUp(index, phrase), resultsOf(index, `"${phrase}"`)]);
  const places = new Map(results.map((result) => [result.id, result.words]));
  const found = hits.filter((hit) => places.has(hit.result.id));
  return found.map((hit) => ({ ...hit, places: places.get(hit.result.id) }));
}

function either(first, second) {
  const byId = new Map(first.map((hit) => [hit.result.id, hit]));
  for (const hit of second) {
    const other = byId.get(hit.result.id) ?? { places: [], fields: [] };
    const [places, fields] = [other.places.concat(hit.places), other.fields.concat(hit.fields)];
    byId.set(hit.result.id, { ...hit, score: Math.max(hit.score, other.score ?? 0), places, fields });
  }
  return [...byId.values()];
}

// Ranking. However often a word is in the text, that counts for 1 at most.

const FIELD_WEIGHTS = { title: 2.5, title_words: 2.5, answer: 1.5, tags: 0.5 };
const RANKING = { termSimilarity: 4, diacriticSimilarity: 0.3, metaWeights: { title: 0 } };

async function withHits(index, terms) {
  const hits = await Promise.all(terms.map((term) => termHits(index, term)));
  return terms.map((term, number) => ({ ...term, hits: hits[number] }));
}

async function find(index, query) {
  const terms = await withHits(index, termsOf(query));
  // A phrase or joined word that is nowhere stays a missing term, and its words are tried singly.
  const unknown = terms.filter((term) => !term.hits.length && /[\s_./-]/.test(term.text));
  const parts = unknown.flatMap((term) => wordsOf(term.text.replace(/[_./-]/g, " ")));
  terms.push(...(await withHits(index, telling(parts.filter((part) => part.text.length > 2)))));
  const pages = new Map();
  for (const term of terms) {
    // The root keeps a question's incidental word from outweighing its subject.
    term.rarity = Math.sqrt(rarityOf(term.hits.length, index.size));
    term.best = term.hits.reduce((best, hit) => Math.max(best, hit.score), Number.EPSILON);
    for (const hit of term.hits) {
      if (!pages.has(hit.result.id)) pages.set(hit.result.id, new Map());
      pages.get(hit.result.id).set(term, hit);
    }
  }
  const matches = [...pages.values()].map((hits) => matchOf(terms, hits));
  matches.sort((a, b) => b.score - a.score || (a.result.id < b.result.id ? -1 : 1));
  const worthy = (match) => !match.lacks.length || match.score >= matches[0].score / 3;
  return {
    matches: matches.filter((match) => match.score > 0 && worthy(match)),
    hasUnknownWord: terms.some((term) => !term.hits.length),
  };
}

function matchOf(terms, hits) {
  const sum = (some) => some.reduce((total, term) => total + term.rarity, 0);
  const wanted = terms.filter((term) => !term.isOptional);
  const share = sum(wanted.filter((term) => hits.has(term))) / sum(wanted);
  let [score, before] = [0, null];
  for (const [term, hit] of hits) {
    const field = Math.max(0, ...hit.fields.map((name) => FIELD_WEIGHTS[name] ?? 0.5));
    const isBeside = before && closePlaces(before.places, hit.places, [0, 1, 2]).length > 0;
    const worth = 0.2 + (0.8 * hit.score) / term.best + field + (isBeside ? 0.5 : 0);
    score += term.rarity * worth * (hit.isWeak || term.isOptional ? 0.6 : 1);
    before = hit;
  }
  const lacks = wanted.filter((term) => !hits.has(term)).map((term) => term.text);
  // Both of two words matter, but a long question has words that its answer does not need.
  score *= share ** (12 / wanted.length ** 2);
  return { result: [...hits.values()][0].result, hits, lacks, score };
}

// Only a loaded page tells how much of its title the query is, so each ten are ranked again.
async function load(matches) {
  const loaded = await Promise.all(
    matches.map(async (match, position) => {
      const page = await match.result.data();
      const marks = marksIn(page.content, match.hits);
      const start = titleEnd(page);
      const size = (terms) => terms.reduce((sum, term) => sum + term.text.length, 0);
      const inTitle = new Set(marks.filter((mark) => mark.from < start).map((mark) => mark.term));
      const share = Math.min(1, size([...inTitle]) / (size(termsOf(page.meta.title)) || 1));
      const [batch, score] = [Math.floor(position / PAGE_SIZE), match.score * (1 + share / 2)];
      return { ...match, page, marks, start, batch, score };
    }),
  );
  return loaded.sort((a, b) => a.batch - b.batch || b.score - a.score);
}

// The content begins with the title, spaced in Pagefind's own way.
function titleEnd({ content, meta }) {
  const characters = meta.title.replace(/\s/g, "").length;
  return content.match(new RegExp(`^(?:\\s*\\S){${characters}}\\.?\\s*`))?.[0].length ?? 0;
}

// Where the terms are in a page's content, in order: { from, to, term }
function marksIn(content, hits) {
  const words = [...content.matchAll(/\S+/g)];
  const marks = [...hits].flatMap(([term, { places, longest = Infinity }]) => {
    const mark = (from, text) => ({ from, to: from + text.length, term });
    if (isSegmented || UNSPACED.test(term.text)) {
      const literal = term.text.replace(/[^\p{L}\p{N}\p{M}\p{Extended_Pictographic}]+/gu, ".?");
      const pattern = new RegExp(UNSPACED.test(literal) ? literal : `(?<![a-z])${literal}`, "giu");
      return [...content.matchAll(pattern)].map((found) => mark(found.index, found[0]));
    }
    return places.flatMap((place) => {
      const core = words[place]?.[0].match(/[^\p{P}](?:.*[^\p{P}])?/u);
      const fits = core?.[0].split(/\p{P}/u).some((part) => part.length <= longest);
      return fits ? [mark(words[place].index + core.index, core[0])] : [];
    });
  });
  return marks.sort((a, b) => a.from - b.from);
}

// The index, which a build or a deploy may replace at any moment

const DOUBT_AFTER = 5000; // ms
const REOPEN_AFTER = 120_000; // the other shards' results hide a file that one could not load
// A result does not name its shard, so each shard's scores are this much larger than the last's.
const SHARD_WEIGHT = 2 ** 64;
let current = null;
let failedImports = 0;

async function openIndex() {
  // A browser never imports the same URL twice, even if the first try failed.
  const url = `${form.dataset.index}/pagefind.js?try=${failedImports}`;
  const { open, describe } = await import(url).catch((error) => {
    failedImports++;
    throw error;
  });
  const optionsOf = (shard) => ({ ranking: RANKING, indexWeight: SHARD_WEIGHT ** shard });
  // Told of no language, Pagefind does not split our words again.
  const { pagefind, description } = await open(lang, optionsOf, isSegmented ? "und" : lang);
  const { shards, isPartial } = description;
  return {
    pagefind,
    shards,
    isPartial,
    size: shards.reduce((sum, shard) => sum + shard.pages, 0),
    hasStemmer: shards[0].hasStemmer,
    opened: Date.now(),
    hasChanged: async () => JSON.stringify(await describe(lang)) !== JSON.stringify(description),
  };
}

// Pagefind takes a file that it could not load for an empty one. So an answer counts only if the
// index is still the same afterwards, and only a newly opened one may say that a word is nowhere.
async function search(query, count) {
  if (current && Date.now() - current.opened > REOPEN_AFTER) current = null;
  for (let triesLeft = 2; ; triesLeft--) {
    try {
      const index = (current ??= await openIndex());
      const isFresh = Date.now() - index.opened < DOUBT_AFTER;
      const { matches, hasUnknownWord } = await find(index, query);
      if (hasUnknownWord && !isFresh) throw new Error("the index may be incomplete");
      const loading = load(matches.slice(0, count));
      const [shown, hasChanged] = await Promise.all([loading, index.hasChanged()]);
      if (hasChanged) throw new Error("the index has changed");
      return { matches, shown, isPartial: index.isPartial };
    } catch (error) {
      current = null;
      if (!triesLeft) throw error;
    }
  }
}

// The page

const EXCERPT = isSegmented ? 110 : 220; // characters

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function worded(text, values) {
  return text.replace(/\{(\w+)\}/g, (whole, name) => values[name] ?? whole);
}

// The earliest passage that has the most terms.
function bestPlace(marks, start) {
  let [best, most] = [start, 0];
  marks.forEach(({ from }, number) => {
    const near = marks.slice(number, number + 20).filter((mark) => mark.to < from + EXCERPT * 0.6);
    const count = new Set(near.map((mark) => mark.term)).size;
    if (count > most) [best, most] = [from, count];
  });
  return best;
}

function excerpt({ page: { content }, marks: all, start }) {
  const marks = all.filter((mark) => mark.from >= start);
  const best = bestPlace(marks, start);
  const earliest = Math.max(start, best - Math.round(EXCERPT * 0.35));
  const lead = content.slice(earliest, best);
  const sentence = lead.match(/^.*(?:[.!?؟] |[。！？] ?)/s)?.[0] ?? (earliest === start ? "" : null);
  let position = earliest + (sentence ?? lead.match(/^(?:\S{0,20} |[\udc00-\udfff]?)/)[0]).length;
  const isCut = position + EXCERPT < content.length;
  const passage = content.slice(position, position + EXCERPT);
  const end = position + (isCut ? passage.replace(/ \S{0,20}$|[\ud800-\udbff]$/, "") : passage).length;
  const nodes = sentence === null ? ["… "] : [];
  for (const { from, to } of marks) {
    if (from < position || from >= end) continue;
    if (from > position || !nodes.at(-1)?.append) {
      nodes.push(content.slice(position, from), element("mark"));
    }
    position = Math.min(to, end);
    nodes.at(-1).append(content.slice(from, position));
  }
  return [...nodes, content.slice(position, end), isCut ? " …" : ""].filter(Boolean);
}

function hrefOf(page) {
  // A page is indexed as a/b.html for /a/b, a/b/index.html for /a/b/ and a/b.htm for /a/b.html.
  const spelt = page.raw_url.replace(/(\/)index\.html$|\.html$/, "$1").replace(/\.htm$/, ".html");
  // A folder that the host would not upload is stored under another name.
  const address = spelt.replaceAll("/_ph-", "/");
  return form.dataset.base + address.split("/").map(encodeURIComponent).join("/");
}

function details({ type, date }) {
  const style = { dateStyle: "long", timeZone: "UTC", calendar: "gregory", numberingSystem: "latn" };
  const day = /^\d{4}-\d\d-\d\d$/.test(date) ? new Date(date).toLocaleDateString(lang, style) : date;
  const parts = [type && element("span", {}, type), date && element("time", { dateTime: date }, day)];
  return parts.filter(Boolean);
}

function resultOf(match) {
  const { page, lacks } = match;
  const without = lacks.length && worded(form.dataset.without ?? "", { words: lacks.join(", ") });
  const parts = [
    ["h3", "search-title", [element("a", { href: hrefOf(page), dir: "auto" }, page.meta.title)]],
    ["div", "search-details", details(page.meta)],
    ["p", "search-excerpt", excerpt(match)],
    ["div", "search-without", without ? [without] : []],
  ];
  const filled = parts.filter(([, , children]) => children.length);
  const nodes = filled.map(([tag, className, children]) => element(tag, { className }, ...children));
  return element("li", {}, element("div", {}, ...nodes));
}

function show(message, { matches = [], shown = [] } = {}) {
  const focused = [...list.querySelectorAll("a")].indexOf(document.activeElement);
  const next = document.activeElement === more ? list.children.length : focused;
  status.textContent = worded(message, { number: matches.length.toLocaleString(lang) });
  list.replaceChildren(...shown.map(resultOf));
  list.querySelectorAll("a")[next]?.focus();
  more.hidden = shown.length === matches.length;
}

function messageFor({ matches, isPartial }) {
  const { none, unavailable, results, some = results } = form.dataset;
  if (!matches.length) return isPartial ? unavailable : none;
  return matches.some((match) => !match.lacks.length) ? results : some;
}

let wanted = null;
let timer = 0;
let queue = Promise.resolve(); // one search at a time, since each may reopen the index

function ask(delay, count = PAGE_SIZE) {
  const request = (wanted = { query: form.q.value.trim(), count, delay });
  clearTimeout(timer);
  timer = setTimeout(() => (queue = queue.then(() => answer(request))), delay);
}

async function answer(request) {
  const { query, count, delay } = request;
  if (request !== wanted) return;
  try {
    const address = new URL(location);
    if (query) address.searchParams.set("q", query);
    else address.searchParams.delete("q");
    if (address.href !== location.href) history.replaceState(null, "", address);
    const found = query ? await search(query, count) : undefined;
    if (request !== wanted) return;
    show(found ? messageFor(found) : "", found);
    if (!found?.isPartial) return;
  } catch (error) {
    if (request !== wanted) return;
    console.warn(error);
    show(form.dataset.unavailable);
  }
  ask(Math.min(2 * delay + 500, 8000), count); // after a takedown, a shard is gone for a while
}

function moveFocus(event) {
  const stops = [form.q, ...list.querySelectorAll("a"), ...(more.hidden ? [] : [more])];
  const position = stops.indexOf(event.target);
  if (position < 0 || event.isComposing || event.altKey || event.ctrlKey || event.metaKey) return;
  const moves = { ArrowDown: position + 1, ArrowUp: position - 1, Escape: position ? 0 : -1 };
  if (stops[moves[event.key]]) {
    event.preventDefault();
    stops[moves[event.key]].focus();
  }
}

// What is being composed for Chinese or Japanese is not yet a word. Android composes every word.
form.addEventListener("input", (event) => {
  if (!(event.isComposing && isSegmented)) ask(150);
});
form.addEventListener("compositionend", () => ask(150));
form.addEventListener("submit", (event) => {
  event.preventDefault();
  ask(0);
});
more.addEventListener("click", () => ask(0, wanted.count + PAGE_SIZE));
document.addEventListener("keydown", moveFocus);
form.q.value ||= new URLSearchParams(location.search).get("q") ?? "";
if (form.q.value) ask(0);
