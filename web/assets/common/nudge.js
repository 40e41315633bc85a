// The form for a nudge URL, which is on the page only if the server allows some host.

import { inputById, setText, whenChanged } from "./dom.js";
import { onSubmit } from "./forms.js";

/**
 * @param {(url: string) => Promise<unknown>} save given "" to turn nudges off
 * @returns {(url: string) => void} shows the URL that the server holds
 */
export function nudgeForm(save) {
  const form = document.getElementById("nudge");
  if (!form) return () => {};
  const input = inputById("nudge-url");
  const showSaved = whenChanged((/** @type {string} */ url) => {
    input.value = url;
    setText("nudge-state", url ? "Nudges are on." : "Nudges are off.");
  });
  onSubmit(form, async () => {
    const url = input.value.trim();
    await save(url);
    showSaved(url);
  });
  return showSaved;
}
