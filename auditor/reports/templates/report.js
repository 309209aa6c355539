"use strict";
// The findings are in the page already. This only hides, orders and unfolds them.
const byId = (id) => document.getElementById(id);
const findings = [...byId("list").children];
const filters = [...document.querySelectorAll("[data-filter]")];
const texts = new Map(findings.map((f) => [f, f.firstElementChild.textContent.toLowerCase()]));
const byText = (key) => (a, b) => a[key].localeCompare(b[key], undefined, { numeric: true });
const orders = {
  place: () => 0,
  size: (a, b) => Math.abs(b.size) - Math.abs(a.size),
  time: byText("time"),
  dealer: byText("dealer"),
};

function filter() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const chosen = filters.filter((select) => select.value);
  for (const finding of findings) {
    finding.hidden =
      chosen.some((select) => finding.dataset[select.dataset.filter] !== select.value) ||
      words.some((word) => !texts.get(finding).includes(word));
  }
  const shown = findings.filter((finding) => !finding.hidden).length;
  const status = byId("shown");
  status.textContent = status.dataset.template.replace("#", shown.toLocaleString(document.documentElement.lang));
}

function sort() {
  const order = orders[byId("sort").value];
  byId("list").append(...[...findings].sort((a, b) => order(a.dataset, b.dataset)));
}

function unfold() {
  const open = byId("unfold").getAttribute("aria-pressed") === "false";
  byId("unfold").setAttribute("aria-pressed", open);
  for (const finding of findings) finding.open = open && !finding.hidden;
}

byId("controls").hidden = false;
byId("controls").addEventListener("submit", (event) => event.preventDefault());
byId("controls").addEventListener("input", filter);
byId("controls").addEventListener("change", filter);
byId("sort").addEventListener("change", sort);
byId("unfold").addEventListener("click", unfold);
filter();
