// Files that are picked or dropped add up, and each can be taken out again.

export function collectFiles(picker) {
  const list = picker.parentElement.querySelector(".chips");
  let files = [];

  function show(chosen) {
    files = chosen;
    const transfer = new DataTransfer();
    files.forEach((file) => transfer.items.add(file));
    picker.files = transfer.files;
    list.replaceChildren(...files.map(chip));
    picker.form.dispatchEvent(new Event("input", { bubbles: true }));
  }

  function chip(file) {
    const button = document.createElement("button");
    button.type = "button";
    button.textContent = `${file.name} ✕`;
    button.ariaLabel = `${picker.dataset.remove} ${file.name}`;
    button.onclick = () => {
      show(files.filter((one) => one !== file));
      picker.focus();
    };
    const item = document.createElement("li");
    item.append(button);
    return item;
  }

  picker.addEventListener("change", () => show([...files, ...picker.files]));
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dragging", type === "dragover");
      if (type !== "drop") return;
      // A folder cannot be sent.
      const items = [...event.dataTransfer.items].filter((one) => !one.webkitGetAsEntry()?.isDirectory);
      show([...files, ...items.map((one) => one.getAsFile()).filter(Boolean)]);
    });
  }
}
