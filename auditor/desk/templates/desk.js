"use strict";
// Every page works without this script. It adds drag and drop, progress, and care for typed text.

const alerts = document.getElementById("alerts");
const root = alerts.dataset.root;
const POLL_MILLISECONDS = 400;
const NOTE_FIELDS = ["reason", "status", "amount", "receipt", "withdraws"];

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
    if (form.method !== "post" || cleared.delete(form)) return;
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

// A note outlasts a reload and a look at another page, until a page says that it is stored. All its
// fields are kept, since a reason that came back without its amount would stand for the whole sum.
function keepUnsentNote() {
  const key = `note ${location.pathname}`;
  const isConfirmed = document.querySelector("main > [role=status]");
  if (isConfirmed && sessionStorage.getItem("sent") === key) sessionStorage.removeItem(key);
  sessionStorage.removeItem("sent");
  const form = document.querySelector("textarea[name=reason]")?.form;
  if (!form) return;
  const fields = NOTE_FIELDS.map((name) => form.elements[name]).filter(Boolean);
  const kept = JSON.parse(sessionStorage.getItem(key) ?? "{}");
  for (const field of fields) field.value = kept[field.name] ?? field.value;
  form.addEventListener("input", () => {
    const typed = fields.map((field) => [field.name, field.value]);
    sessionStorage.setItem(key, JSON.stringify(Object.fromEntries(typed)));
  });
  form.addEventListener("formdata", () => sessionStorage.setItem("sent", key));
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
  section.outerHTML = html;
  setTimeout(followUploads, html.includes("data-again=") ? POLL_MILLISECONDS : 0);
}

guardForms();
rememberReviewer();
keepUnsentNote();
tickAll();
takeFiles();
followUploads();
document.querySelector("main > [role=alert]")?.focus();
