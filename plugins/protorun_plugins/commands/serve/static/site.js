// What each click and key does. The server makes the pages.

import { save } from "./drafts.js";
import { collectFiles } from "./files.js";
import { preview, send, showError } from "./forms.js";
import { adopt } from "./merge.js";
import { dismissStranded, watch } from "./watch.js";

const YEAR = 365 * 24 * 60 * 60;

async function copy(button) {
  const text = button.parentElement.querySelector("textarea");
  try {
    await navigator.clipboard.writeText(text.value);
  } catch {
    // The browser forbids it, so the person's own Ctrl-C must do.
    text.closest("details").open = true;
    return text.select();
  }
  button.textContent = button.dataset.copied;
  button.classList.add("copied");
  button.form.elements.text.select();
}

function addLine({ add, to }) {
  const box = document.getElementById(to);
  box.value = [...new Set([...box.value.split("\n").filter(Boolean), add])].join("\n");
  box.rows = Math.max(box.rows, box.value.split("\n").length);
  box.dispatchEvent(new Event("input", { bubbles: true }));
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (button?.matches("[data-copy]")) copy(button);
  if (button?.matches("[data-dismiss]")) dismissStranded();
  if (button?.matches("[data-add]")) addLine(button.dataset);
  if (button?.matches("[data-language]")) {
    document.cookie = `protorun-language=${button.dataset.language}; path=/; max-age=${YEAR}; samesite=lax`;
    location.reload();
  }
});

document.addEventListener("input", ({ target }) => {
  save(target);
  const form = target.closest("form[data-preview]");
  if (!form) return;
  showError(form, {});
  preview(form);
});

document.addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  event.preventDefault();
  send(event.target);
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  if (event.ctrlKey || event.metaKey) event.target.form?.requestSubmit();
  // Enter in a model's name or a limit must not start paid calls.
  else if (event.target.matches("form[method=post] input:not([type=file])")) event.preventDefault();
});

// A page that the Back button brings from memory would still be busy sending.
addEventListener("pageshow", (event) => event.persisted && location.reload());

adopt(document.body);
document.querySelectorAll("[type=file]").forEach(collectFiles);
document.querySelectorAll("form[data-preview]").forEach((form) => preview(form, 0));
if (document.querySelector("#version")) watch();
