// Sending a form without leaving the page, so that an error costs nothing that was typed.

import { forget, unsent } from "./drafts.js";
import { merge, parsed } from "./merge.js";
import { refresh, showStranded } from "./watch.js";

const PAUSE_MS = 400;

function wordsOf(id) {
  return { error: document.getElementById(id).textContent };
}

async function post(address, form) {
  const picker = form.querySelector("[type=file]");
  const size = [...(picker?.files ?? [])].reduce((sum, file) => sum + file.size, 0);
  if (size > picker?.dataset.mostBytes) return wordsOf("too-large");
  try {
    const response = await fetch(address, { method: "POST", body: new FormData(form) });
    return response.status === 413 ? wordsOf("too-large") : await response.json();
  } catch {
    return wordsOf("offline");
  }
}

export function showError(form, { error, field }) {
  const box = form.querySelector(".error[role=alert]");
  box.textContent = error ?? "";
  box.hidden = !error;
  form.querySelector("[aria-invalid]")?.removeAttribute("aria-invalid");
  const faulty = field && form.elements[field];
  if (faulty) {
    faulty.closest("details")?.setAttribute("open", "");
    faulty.setAttribute("aria-invalid", "true");
    faulty.focus();
  } else if (error) {
    box.scrollIntoView({ block: "nearest" });
  }
}

// The form has gone, so the keyboard is taken to what comes next.
function moveOn(hash) {
  if (hash) return document.querySelector(hash)?.scrollIntoView();
  const next = document.querySelector("#now .faults ~ .copy button")
    ?? document.querySelector("#now [data-copy]:not(.copied)");
  (next ?? document.querySelector("#now h2"))?.focus();
  if (!next) window.scrollTo(0, 0);
}

export async function send(form) {
  if (form.ariaBusy === "true") return;
  form.ariaBusy = "true";
  const answer = await post(form.action, form);
  showError(form, answer);
  if (answer.go) {
    forget(form);
    const target = new URL(answer.go, location);
    if (target.pathname !== location.pathname) return location.assign(target);
    await refresh();
    moveOn(target.hash);
  }
  form.ariaBusy = null;
  if (answer.error && !form.isConnected) showStranded(unsent(form));
}

let timer;
let latest;

export function preview(form, wait = PAUSE_MS) {
  clearTimeout(timer);
  timer = setTimeout(async () => {
    const asked = (latest = post(form.dataset.preview, form));
    const answer = await asked;
    if (asked !== latest) return;
    const seats = form.querySelector("#seats");
    const before = seats.textContent;
    if (answer.seats !== undefined) merge(seats, parsed(answer.seats));
    if (answer.error) form.querySelector("#estimate").textContent = answer.error;
    else form.querySelector("#estimate").replaceChildren(...parsed(answer.estimate).children);
    // A new seat may have come with the model that it had last time.
    if (seats.textContent.replace(/\s/g, "") !== before.replace(/\s/g, "")) preview(form, 0);
  }, wait);
}
