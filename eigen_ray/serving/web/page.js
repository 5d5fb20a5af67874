"use strict";

const [key, type, picker, status, result] = ["key", "type", "file", "status", "result"].map(
  (id) => document.getElementById(id),
);
let file = null;
let running = null;

function ask(path, options = {}) {
  const headers = key.value ? { Authorization: `Bearer ${key.value.trim()}` } : {};
  return fetch(path, { ...options, headers });
}

async function listTypes() {
  const response = await ask("types");
  const answer = await response.json();
  if (response.status === 401) {
    document.getElementById("key-label").hidden = false;
    status.textContent = key.value ? "That key is wrong." : "This server needs its API key.";
  } else if (!response.ok) {
    status.textContent = answer.error;
  } else {
    status.textContent = "";
    type.replaceChildren(...Object.keys(answer).map((name) => new Option(name)));
    await extract();
  }
}

async function extract() {
  if (!file || !type.value) return;
  running?.abort();
  running = new AbortController();
  result.replaceChildren();
  status.textContent = `Reading ${file.name}…`;
  const body = new FormData();
  body.append("file", file);
  const path = `preview/${encodeURIComponent(type.value)}`;
  const response = await ask(path, { method: "POST", body, signal: running.signal });
  const kind = response.headers.get("Content-Type") ?? "";
  if (response.headers.has("X-Model-Version")) {
    // The server's template has escaped whatever came from the document.
    result.innerHTML = await response.text();
    status.textContent = "";
  } else if (kind.includes("json")) {
    status.textContent = (await response.json()).error;
  } else {
    status.textContent = `The server answered ${response.status}.`;
  }
}

function attempt(action) {
  action().catch((error) => {
    if (error.name !== "AbortError") status.textContent = `No answer: ${error.message}`;
  });
}

function choose(files) {
  file = files[0] ?? file;
  attempt(extract);
}

key.addEventListener("change", () => attempt(listTypes));
type.addEventListener("change", () => attempt(extract));
picker.addEventListener("change", () => choose(picker.files));
document.addEventListener("submit", (event) => event.preventDefault());
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  event.preventDefault();
  picker.files = event.dataTransfer.files;
  choose(picker.files);
});
attempt(listTypes);
