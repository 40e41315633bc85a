// Finding and making elements. Strings only ever become text nodes.

/** @typedef {Node | string | false | undefined} Child */

/** @param {string} id */
export function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`The page has no #${id}.`);
  return found;
}

/** @param {string} id */
export const inputById = (id) => /** @type {HTMLInputElement} */ (byId(id));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {Child[]} children
 */
export function el(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  fill(element, ...children);
  return element;
}

/**
 * @param {Element} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.flatMap((child) => child || []));
}

/**
 * Leaves equal text alone, so that a screen reader does not repeat it.
 * @param {string} id
 * @param {string} text
 */
export function setText(id, text) {
  const element = byId(id);
  if (element.textContent !== text) element.textContent = text;
}

/**
 * @param {string} id
 * @param {boolean} visible
 */
export function show(id, visible = true) {
  byId(id).hidden = !visible;
}

/** @param {string} id of a template element */
export const fromTemplate = (id) => /** @type {HTMLTemplateElement} */ (byId(id)).content.cloneNode(true);

/**
 * Returns a function that draws a value only when it differs from the last,
 * so that a poll does not disturb focus, selection or typing.
 * @template T
 * @param {(value: T) => void} draw
 * @returns {(value: T) => void}
 */
export function whenChanged(draw) {
  let last = "";
  return (value) => {
    const next = JSON.stringify(value);
    if (next !== last) draw(value);
    last = next;
  };
}
