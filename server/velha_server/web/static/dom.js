// Small tools for the document. Strings go in as text, never as markup.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export const newMark = () => $("mark").content.firstElementChild.cloneNode(true);

/** Unchanged text is left alone, or a screen reader would say it again. */
export function write(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export function onSubmit(form, handle) {
  form.onsubmit = (event) => {
    event.preventDefault();
    handle();
  };
}

/** Whether a node is on the screen, and not under the bar. */
export function isInView(node) {
  const { top, bottom } = node.getBoundingClientRect();
  return bottom <= innerHeight && (top + bottom) / 2 >= $("bar").getBoundingClientRect().bottom;
}

/** Resolves to whether the dialog was closed by its "yes" button. */
export function isAccepted(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

export function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close();
}
