// Following a run: its seats' text as it comes, and the whole page when something has happened.

import { unsent } from "./drafts.js";
import { merge, parsed } from "./merge.js";

const BUSY_MS = 500;
const IDLE_MS = 2000;
const title = document.title;
const drawn = new WeakMap();
const stranded = new Map();
let queue = Promise.resolve();

// Emphasis, a heading, or the name of a field. The rest of a draft's Markdown waits for its end.
const MARKED = /\*\*([^*\n]+)\*\*|^ *#{1,6} (.+)|(?<=^ *(?:- )?)([a-z_]+):(?=\s|$)|^ {2}(?=[^\s-])/gm;

function* pieces(text) {
  let done = 0;
  for (const { 0: whole, 1: strong, 2: heading, 3: field, index } of text.matchAll(MARKED)) {
    yield text.slice(done, index);
    done = index + whole.length;
    const textContent = strong ?? heading ?? field?.replaceAll("_", " ") ?? "";
    yield Object.assign(document.createElement("b"), { textContent, className: field ? "key" : "" });
  }
  yield text.slice(done);
}

function showLanes(lanes) {
  for (const card of document.querySelectorAll("[data-lane]")) {
    const lane = lanes[card.dataset.lane];
    if (!lane) continue;
    const box = card.querySelector("[data-text]");
    const follows = box.scrollHeight - box.scrollTop - box.clientHeight < 40;
    card.querySelector("[data-state]").textContent = lane.state;
    if (lane.text === undefined || lane.text === drawn.get(box)) continue;
    drawn.set(box, lane.text);
    box.replaceChildren(...pieces(lane.text));
    if (follows) box.scrollTop = box.scrollHeight;
  }
}

// A form goes when it is answered elsewhere. What was typed in it stays in sight.
export function showStranded(before) {
  const present = unsent();
  for (const [key, text] of before) stranded.set(key, text);
  for (const key of present.keys()) stranded.delete(key);
  const texts = [...stranded.values()].map((textContent) =>
    Object.assign(document.createElement("pre"), { textContent }),
  );
  document.querySelector("#unsent > div").replaceChildren(...texts);
  document.querySelector("#unsent").hidden = !texts.length;
}

export function dismissStranded() {
  stranded.clear();
  showStranded([]);
}

async function fetched(address) {
  const response = await fetch(address);
  if (!response.ok) throw response;
  return response;
}

async function look() {
  const shown = document.querySelector("#version");
  const now = await (await fetched(shown.dataset.now)).json();
  if (now.go) return location.assign(now.go);
  if (now.version !== shown.value) {
    const page = await fetched(location.pathname);
    if (page.redirected) return look();
    const fresh = parsed(await page.text());
    const before = unsent();
    merge(document.body, fresh);
    showStranded(before);
  }
  showLanes(now.lanes);
  document.title = (document.querySelector("[data-needs-you]") ? "● " : "") + title;
  return now.busy;
}

// One at a time, so that an older page never replaces a newer one.
export function refresh() {
  queue = queue.then(async () => {
    let trouble = null;
    const isBusy = await look().catch((error) => {
      trouble = error.status === 404 ? "gone" : "offline";
    });
    for (const id of ["gone", "offline"]) document.getElementById(id).hidden = id !== trouble;
    return isBusy;
  });
  return queue;
}

export async function watch() {
  const isBusy = await refresh();
  setTimeout(watch, isBusy && !document.hidden ? BUSY_MS : IDLE_MS);
}
