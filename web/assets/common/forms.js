// Running what a person asked for, one request at a time, and saying why it failed.

import { byId, el, fill, setText } from "./dom.js";
import { explain } from "./refusal.js";

/** @typedef {() => Promise<unknown>} Action */

/** Where `attempt` says what went wrong. */
export const problemLine = () => Object.assign(el("p", "problem"), { role: "alert" });

/**
 * @param {HTMLElement} form holds an element of class "problem"
 * @param {Action} action
 */
export async function attempt(form, action) {
  if (form.hasAttribute("data-busy")) return;
  const problem = /** @type {HTMLElement} */ (form.querySelector(".problem"));
  problem.textContent = "";
  form.toggleAttribute("data-busy", true);
  try {
    await action();
  } catch (error) {
    problem.textContent = explain(error);
  } finally {
    form.toggleAttribute("data-busy", false);
  }
}

/**
 * @param {HTMLElement} form
 * @param {Action} action
 */
export function onSubmit(form, action) {
  form.onsubmit = (event) => {
    event.preventDefault();
    attempt(form, action);
  };
}

/**
 * @param {string} label
 * @param {string} className
 * @param {() => void} onClick
 */
export function button(label, className, onClick) {
  return Object.assign(el("button", className, label), { type: "button", onclick: onClick });
}

/**
 * Asks in a dialog, which stays open to show a failure. Focus starts on the title,
 * so that a long text is read from its top and a stray Enter commits to nothing.
 * @param {{title: string, body: (Node | string)[], label: string, danger?: boolean, action: Action}} question
 */
export function confirm({ title, body, label, danger, action }) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("confirm"));
  const form = /** @type {HTMLFormElement} */ (dialog.firstElementChild);
  setText("confirm-title", title);
  setText("confirm-action", label);
  fill(byId("confirm-body"), ...body.map((part) => (typeof part === "string" ? el("p", "", part) : part)));
  form.querySelector(".problem")?.replaceChildren();
  byId("confirm-action").className = danger ? "primary danger" : "primary";
  byId("confirm-cancel").onclick = () => dialog.close();
  onSubmit(form, async () => {
    await action();
    dialog.close();
  });
  dialog.showModal();
  byId("confirm-title").focus();
}
