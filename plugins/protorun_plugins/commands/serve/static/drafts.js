// What is typed stays in this browser until the server has accepted it.

const FIELDS = "form[data-draft] :is(textarea, select, input:not([type=file]))[name]";
const typed = new WeakSet();

function keyOf(field) {
  return `protorun:${field.dataset.draft ?? `${field.form.dataset.draft}:${field.name}`}`;
}

// A nonce is kept with the text, so that two tabs with one draft start one run.
function fieldsIn(element) {
  const fields = [...element.querySelectorAll(FIELDS)];
  return fields.filter((field) => field.type !== "hidden" || field.name === "nonce");
}

// Storage may be full or switched off, and the form must work all the same.
function stored(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

export function save(changed) {
  if (!changed.matches(FIELDS)) return;
  typed.add(changed);
  for (const field of [changed, changed.form.elements.nonce].filter(Boolean)) {
    stored((storage) => storage.setItem(keyOf(field), field.value));
  }
}

export function restore(element) {
  for (const field of fieldsIn(element)) {
    const value = stored((storage) => storage.getItem(keyOf(field)));
    const isOffered = !field.options || [...field.options].some((one) => one.value === value);
    if (value === null || value === field.value || !isOffered) continue;
    field.value = value;
    if (!field.closest("details[open]")) field.closest("details")?.setAttribute("open", "");
  }
}

// The models chosen for a new debate are offered again for the next.
export function forget(form) {
  for (const field of fieldsIn(form)) {
    if (form.dataset.preview && "lasting" in field.dataset) continue;
    typed.delete(field);
    stored((storage) => storage.removeItem(keyOf(field)));
  }
}

// By key, the texts that were typed and not sent. Another tab may have sent one that was restored.
export function unsent(element = document) {
  const boxes = fieldsIn(element).filter((field) => field.matches("textarea") && field.value);
  const own = boxes.filter((box) => box.form.ariaBusy !== "true" && (typed.has(box) || isKept(box)));
  return new Map(own.map((box) => [keyOf(box), box.value]));
}

function isKept(field) {
  return stored((storage) => storage.getItem(keyOf(field))) !== null;
}
