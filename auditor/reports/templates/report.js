"use strict";
// The findings are in the page already. This only hides, orders, unfolds and adds them up.
// The state of the controls is kept in the address, so that links, Back and Reload all restore it.
const byId = (id) => document.getElementById(id);
const form = byId("controls");
const given = JSON.parse(form.dataset.given);
const language = document.documentElement.lang;
const filters = [...form.querySelectorAll("[data-filter]")];
const controls = [...form.querySelectorAll("[name]")];
const findings = [...byId("list").children].map((element) => ({
  element,
  text: element.firstElementChild.textContent.toLowerCase().replace(/\s+/g, " "),
  time: element.dataset.time,
  values: JSON.parse(element.dataset.values),
  sums: JSON.parse(element.dataset.sums).map((sum) => ({ ...sum, units: BigInt(sum.units) })),
}));

// Searching

const hasDigit = (text) => /\d/.test(text);
const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

// A number ends with its decimals, so 50 is not found in 12.50. It is found in 50.00.
function asWholeWords(term) {
  const start = String.raw`(?<![\p{L}\p{N}]|\d[.,](?=\d))`;
  const end = String.raw`(?:[.,]00)?(?![\p{L}\p{N}]|(?<=\d)[.,]\d)`;
  return new RegExp(start + escaped(term) + end, "u");
}

function occurs(term) {
  const pattern = asWholeWords(term);
  return findings.some((finding) => pattern.test(finding.text));
}

// A label and its name, such as "seat 5", are one term.
function searchTerms(query) {
  const labels = given.labels.map((label) => label.toLowerCase());
  const terms = [];
  for (const word of query.toLowerCase().split(/\s+/).filter(Boolean)) {
    const pair = `${terms.at(-1)} ${word}`;
    if (labels.includes(terms.at(-1)) && (hasDigit(word) || occurs(pair))) {
      terms[terms.length - 1] = pair;
    } else {
      terms.push(word);
    }
  }
  return terms;
}

// Only letters that are no whole word on the page are taken for a part of one.
function searchPatterns(query) {
  return searchTerms(query).map((term) =>
    hasDigit(term) || occurs(term) ? asWholeWords(term) : new RegExp(escaped(term), "u"),
  );
}

// Money is a BigInt count of the audit's units, so that no sum is rounded.

const absolute = (units) => (units < 0n ? -units : units);

function amount(units, currency) {
  const unit = 10n ** BigInt(given.places);
  const decimals = String(units % unit).padStart(given.places, "0").replace(/0+$/, "").padEnd(2, "0");
  return `${(units / unit).toLocaleString(language)}${given.decimalMark}${decimals} ${currency}`.trim();
}

// The players whom the filters, the lead or the search single out among those of a finding.
function playersMeant(finding, patterns) {
  const chosen = form.elements.player?.value || given.leadPlayers[form.elements.lead?.value];
  if (chosen) return [chosen];
  // A word that may be the label, or the dealer's name, singles out no player.
  const others = [given.player, ...finding.values.dealer].join("\n").toLowerCase();
  const telling = patterns.filter((pattern) => !pattern.test(others));
  const hits = (name) => telling.filter((pattern) => pattern.test(`${given.player} ${name}`.toLowerCase())).length;
  const most = Math.max(1, ...finding.values.player.map(hits));
  return finding.values.player.filter((name) => hits(name) === most);
}

// Each hand counts by itself, and each currency apart. A player's sums hold only his own hands.
function totalsByCurrency(some) {
  const [totals, patterns] = [new Map(), searchPatterns(byId("search").value)];
  const sumsMeant = (finding) => {
    const players = playersMeant(finding, patterns);
    return finding.sums.filter((sum) => !players.length || players.includes(sum.player));
  };
  for (const sum of some.flatMap(sumsMeant)) {
    const total = totals.get(sum.currency) ?? { overpaid: 0n, underpaid: 0n };
    total[sum.units > 0n ? "overpaid" : "underpaid"] += absolute(sum.units);
    totals.set(sum.currency, total);
  }
  return totals;
}

// Describing the selection

const sentence = (name, facts) => given.sentences[name].replace(/\{(\w+)\}/g, (_, key) => facts[key]);

function* sumLines(shown) {
  const titleOf = (finding) => given.sumTitles[finding.values.status[0]];
  for (const title of new Set([given.sumTitles.open, ...shown.map(titleOf)])) {
    const own = shown.filter((finding) => titleOf(finding) === title);
    const totals = totalsByCurrency(own);
    if (!totals.size) totals.set("", { overpaid: 0n, underpaid: 0n });
    for (const currency of [...totals.keys()].sort()) {
      const { overpaid, underpaid } = totals.get(currency);
      const sums = { overpaid: amount(overpaid, currency), underpaid: amount(underpaid, currency) };
      yield `${title}: ${sentence("sums", sums)}`;
    }
  }
}

// The page knows how many are left out for each single filter, and so only a bound for several.
function* leftOutLines(chosen) {
  const counts = chosen.map((control) => control.selectedOptions?.[0].dataset.leftOut ?? given.leftOut);
  const most = Math.min(...counts);
  const n = most.toLocaleString(language);
  const isExact = chosen.length === 1 && filters.includes(chosen[0]);
  if (most) yield sentence("leftOut", { n: isExact ? n : sentence("upTo", { n }) });
}

function nameOf(control) {
  const title = control.labels[0].firstChild.textContent.trim();
  return `${title}: ${control.selectedOptions?.[0].text ?? control.value.trim()}`;
}

function paragraph(text) {
  return Object.assign(document.createElement("p"), { textContent: text });
}

function describe(shown) {
  const chosen = [byId("search"), ...filters].filter((control) => control.value.trim());
  const lines = [];
  if (chosen.length) {
    lines.push(sentence("filtered", { filters: chosen.map(nameOf).join(" · ") }));
    lines.push(...(given.hasMoney ? sumLines(shown) : []), ...leftOutLines(chosen));
  }
  for (const place of document.querySelectorAll(".selection")) {
    place.replaceChildren(...lines.map(paragraph));
  }
  byId("shown").textContent = sentence("shown", { n: shown.length.toLocaleString(language) });
  byId("clear").disabled = !chosen.length;
  document.body.classList.toggle("filtered", chosen.length > 0);
}

// The list

function filter() {
  const patterns = searchPatterns(byId("search").value);
  const chosen = filters.filter((select) => select.value);
  for (const finding of findings) {
    const fitsFilters = chosen.every((select) => finding.values[select.name].includes(select.value));
    finding.element.hidden = !(fitsFilters && patterns.every((each) => each.test(finding.text)));
  }
  describe(findings.filter((finding) => !finding.element.hidden));
}

const sizeOf = (finding) => finding.sums.reduce((size, sum) => size + absolute(sum.units), 0n);
const { compare } = new Intl.Collator(language, { numeric: true });
const orders = {
  "": () => 0,
  size: (a, b) => Number(sizeOf(b) - sizeOf(a)),
  time: (a, b) => compare(a.time, b.time),
  dealer: (a, b) => compare(a.values.dealer[0] ?? "", b.values.dealer[0] ?? ""),
};
let sortedBy = "";

function sort() {
  if (sortedBy === byId("sort").value) return;
  sortedBy = byId("sort").value;
  byId("list").append(...[...findings].sort(orders[sortedBy]).map((finding) => finding.element));
}

function unfold() {
  const open = byId("unfold").getAttribute("aria-pressed") === "false";
  byId("unfold").setAttribute("aria-pressed", open);
  for (const finding of findings) finding.element.open = open;
}

// The address

function followControls() {
  const set = controls.filter((control) => control.value);
  const state = new URLSearchParams(set.map((control) => [control.name, control.value]));
  filter();
  sort();
  history.replaceState(null, "", `#${state}`);
}

function clearFilters() {
  for (const control of [byId("search"), ...filters]) control.value = "";
  followControls();
  byId("search").focus();
}

// The address holds either the state of the controls, or the id of one finding.
function followAddress() {
  const fragment = location.hash.slice(1);
  const state = new URLSearchParams(fragment);
  for (const control of controls) {
    control.value = state.get(control.name) ?? "";
    // The address may come from an earlier report, and name a value that this one does not offer.
    if (control.selectedIndex === -1) control.value = "";
  }
  filter();
  sort();
  const named = findings.find((finding) => finding.element.id === fragment);
  if (named) named.element.open = true;
  return named?.element;
}

function followLink(event) {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  history.pushState(null, "", link.hash);
  const finding = followAddress();
  (finding ?? byId("findings")).scrollIntoView();
  (finding?.firstElementChild ?? byId("findings")).focus({ preventScroll: true });
}

form.hidden = false;
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", followControls);
form.addEventListener("change", followControls);
byId("clear").addEventListener("click", clearFilters);
byId("unfold").addEventListener("click", unfold);
document.addEventListener("click", followLink);
addEventListener("hashchange", followAddress);
addEventListener("pageshow", followAddress);
followAddress();
