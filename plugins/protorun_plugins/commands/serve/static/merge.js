// Bringing the page up to date, without touching a part that the server says is unchanged.
// So the reader keeps their place, their selection and their open folds.

import { restore } from "./drafts.js";

const CONTAINERS = "body, main, #debate, [data-merge]";
const DOUBLE_CLICK_MS = 600;
// What each element was when the server sent it.
const sources = new WeakMap();

function sourceOf(element) {
  return element.matches(CONTAINERS) ? `${element.tagName}#${element.id}` : element.outerHTML;
}

function remember(element) {
  sources.set(element, sourceOf(element));
  if (element.matches(CONTAINERS)) [...element.children].forEach(remember);
}

function applyStyles(element) {
  for (const styled of element.querySelectorAll("[data-style]")) {
    styled.style.cssText = styled.dataset.style;
  }
}

// The second half of a double click must not land on the next question's button.
function enableButtons(element) {
  for (const button of element.querySelectorAll("button:disabled")) {
    setTimeout(() => (button.disabled = false), button.closest("#now") ? DOUBLE_CLICK_MS : 0);
  }
}

export function adopt(element) {
  remember(element);
  applyStyles(element);
  restore(element);
  enableButtons(element);
}

export function merge(shown, fresh) {
  const spare = new Set(shown.children);
  const wanted = [...fresh.children].map((child) => {
    const source = sourceOf(child);
    const same = [...spare].find((one) => sources.get(one) === source);
    if (!same) return child;
    spare.delete(same);
    if (same.matches(CONTAINERS)) merge(same, child);
    return same;
  });
  spare.forEach((one) => one.remove());
  wanted.forEach((one, place) => {
    const isNew = one.parentNode !== shown;
    if (shown.children[place] !== one) shown.insertBefore(one, shown.children[place] ?? null);
    if (isNew) adopt(one);
  });
}

export function parsed(html) {
  return new DOMParser().parseFromString(html, "text/html").body;
}
