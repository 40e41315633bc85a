// The states that any page can be in.

import { byId, setText } from "./dom.js";

/**
 * Returns the part of the link's fragment that matches, which forgives the full
 * stop or bracket that a messenger adds. A new fragment is a new page.
 * @param {RegExp} pattern
 */
export function readFragment(pattern) {
  addEventListener("hashchange", () => location.reload());
  return location.hash.slice(1).match(pattern)?.[0];
}

/**
 * Shows one of the main element's sections in place of the others.
 * @param {string} id
 */
export function showOnly(id) {
  for (const section of document.querySelectorAll("main > :is(div, section)")) {
    section.toggleAttribute("hidden", section.id !== id);
  }
}

/**
 * Ends the page. Whatever it had shown is dropped, not merely hidden.
 * @param {string} title
 * @param {string} text
 */
export function showDeadEnd(title, text) {
  document.querySelector("main")?.replaceChildren(byId("dead-end"));
  setText("dead-end-title", title);
  setText("dead-end-text", text);
  showOnly("dead-end");
  byId("dead-end-title").focus();
}

/**
 * @param {string} label
 * @param {"good" | "warning" | ""} tone
 */
export function showStatus(label, tone) {
  setText("connection", label);
  byId("connection").className = `pill ${tone}`;
}

/** @param {import("./refusal.js").Refusal} [trouble] what is in the way, if anything */
export function showConnection(trouble) {
  const text = trouble ? `${trouble.message} This page keeps trying by itself.` : "";
  if (trouble) showStatus("Reconnecting", "warning");
  else showStatus("Live", "good");
  setText("trouble", text);
  setText("loading-text", text);
}
