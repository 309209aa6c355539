"use strict";
// Every page works without this script. It adds drag and drop, progress, and care for typed text.

const alerts = document.getElementById("alerts");
const unsaved = document.getElementById("unsaved");
const isRefusal = document.querySelector("main > [role=alert]");
const root = alerts.dataset.root;
const POLL_MILLISECONDS = 400;
const NOT_KEPT = ["reviewer", "remove", "supersede"];
// These say what the page showed when the typing began, so that a later change is not overlooked.
const GUARDS = ["seen", "version"];

function alertOn(id, name = "") {
  const notice = document.getElementById(id);
  notice.querySelector("span")?.replaceChildren(name);
  notice.hidden = false;
}

async function isRunning() {
  const answer = await fetch(`${root}/running`).catch(() => null);
  document.getElementById("stopped").hidden = Boolean(answer?.ok);
  return Boolean(answer?.ok);
}

// A form that went to a desk which has stopped would end on an error page, without its text.
function guardForms() {
  const cleared = new WeakSet();
  document.addEventListener("submit", async (event) => {
    const form = event.target;
    if ((event.submitter?.formMethod || form.method) !== "post" || cleared.delete(form)) return;
    event.preventDefault();
    if (await isRunning()) {
      cleared.add(form);
      form.requestSubmit(event.submitter);
    }
  });
}

function rememberReviewer() {
  for (const input of document.getElementsByName("reviewer")) {
    input.value ||= sessionStorage.getItem("reviewer") ?? "";
    input.addEventListener("input", () => sessionStorage.setItem("reviewer", input.value));
  }
}

// What was typed outlasts a reload, another tab and the other language, until its form is taken.
// All fields are kept, since a reason that came back without its amount would stand for the whole sum.
function keepEntriesOf(form) {
  const isTick = (field) => ["checkbox", "radio"].includes(field.type);
  const nameOf = (field) => (isTick(field) ? `${field.name}=${field.value}` : field.name);
  const stateOf = (field) => (isTick(field) ? "checked" : "value");
  const isTyped = (field) => field.name && !NOT_KEPT.includes(field.name) && !["hidden", "file", "submit"].includes(field.type);
  const [fields, target] = [[...form.elements].filter(isTyped), new URL(form.action)];
  const guards = GUARDS.map((name) => form.elements[name]).filter(Boolean);
  const key = [target.pathname.slice(root.length), target.searchParams.get("bet"), fields[0]?.name].join(" ");
  const kept = JSON.parse(sessionStorage.getItem(key) ?? "{}");
  const keep = () => sessionStorage.setItem(key, JSON.stringify(kept));
  for (const field of fields.filter((each) => nameOf(each) in kept && kept[nameOf(each)] !== each[stateOf(each)])) {
    field[stateOf(field)] = kept[nameOf(field)];
    field.closest("details")?.setAttribute("open", "");
    unsaved.hidden = false;
  }
  for (const guard of guards) {
    // A refusal has just shown what is new.
    if (!isRefusal) guard.value = kept[guard.name] ?? guard.value;
    kept[guard.name] = guard.value;
  }
  if (isRefusal && sessionStorage.getItem(key)) keep();
  const keepChanged = ({ target: changed }) => {
    for (const field of fields.filter((each) => each.name === changed.name)) kept[nameOf(field)] = field[stateOf(field)];
    keep();
  };
  for (const kind of ["input", "change"]) form.addEventListener(kind, keepChanged);
  form.addEventListener("submit", ({ submitter }) => {
    const leavesANote = submitter?.name === "withdraws" && form.elements.status?.value;
    sessionStorage.setItem("sent", leavesANote ? "" : key);
    if (leavesANote) sessionStorage.setItem(key, JSON.stringify({ ...kept, seen: undefined }));
  });
  unsaved.lastElementChild.addEventListener("click", () => sessionStorage.removeItem(key));
}

function keepUnsentEntries() {
  if (!isRefusal) sessionStorage.removeItem(sessionStorage.getItem("sent"));
  sessionStorage.removeItem("sent");
  document.querySelectorAll("form[method=post]").forEach(keepEntriesOf);
  unsaved.lastElementChild.addEventListener("click", () => location.assign(location.href.split("#")[0]));
  // A search or a period goes along to the other language as it is typed. Its seal no longer fits.
  const form = document.querySelector("form.filters");
  form?.addEventListener("input", () => {
    document.querySelector("nav .language").search = new URLSearchParams(new FormData(form));
    document.getElementById("sealed")?.remove();
  });
}

function tickAll() {
  document.getElementById("tick-all")?.addEventListener("change", (event) => {
    for (const box of document.getElementsByName("case")) box.checked = event.target.checked;
  });
}

// Unlike fetch, this kind of request says how much it has sent.
function send(file) {
  return new Promise((resolve) => {
    const [request, form] = [new XMLHttpRequest(), new FormData()];
    const bar = document.querySelector("#sending progress");
    request.upload.onprogress = (event) => { bar.value = event.loaded / event.total; };
    request.onloadend = () => resolve(request.status === 200);
    request.open("POST", `${root}/logs`);
    form.append("log", file);
    form.append("supersede", document.querySelector(".again[open] input")?.value ?? "");
    request.send(form);
  });
}

async function sendAll(files) {
  for (const notice of alerts.children) notice.hidden = true;
  if (!files.length || !(await isRunning())) return;
  const tooLarge = files.filter((file) => file.size >= Number(alerts.dataset.limit));
  if (tooLarge.length) return alertOn("too-large", tooLarge.map((file) => file.name).join(", "));
  const unsent = [];
  for (const file of files) {
    alertOn("sending", file.name);
    if (!(await send(file))) unsent.push(file.name);
  }
  sessionStorage.setItem("unsent", unsent.join(", "));
  location.assign(`${root}/logs`);
}

function takeFiles() {
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  const isForMapping = (event) => event.target.name === "mapping-file";
  document.addEventListener("dragover", (event) => {
    if (hasFiles(event)) event.preventDefault();
  });
  document.addEventListener("drop", (event) => {
    if (!hasFiles(event) || isForMapping(event)) return;
    event.preventDefault();
    sendAll([...event.dataTransfer.files]);
  });
  for (const input of document.getElementsByName("log")) {
    input.addEventListener("change", () => sendAll([...input.files]));
  }
  if (sessionStorage.getItem("unsent")) alertOn("unsent", sessionStorage.getItem("unsent"));
  sessionStorage.removeItem("unsent");
}

// Files are audited in turn, so only the oldest that is at work can have news.
async function followUploads() {
  const section = [...document.querySelectorAll("[data-again]")].at(-1);
  if (!section) return;
  const answer = await fetch(section.dataset.again).catch(() => null);
  if (!answer?.ok) return isRunning();
  const html = await answer.text();
  const fresh = document.createRange().createContextualFragment(html);
  fresh.querySelectorAll("form").forEach(keepEntriesOf);
  section.replaceWith(fresh);
  setTimeout(followUploads, html.includes("data-again=") ? POLL_MILLISECONDS : 0);
}

guardForms();
rememberReviewer();
keepUnsentEntries();
tickAll();
takeFiles();
followUploads();
isRefusal?.focus();
