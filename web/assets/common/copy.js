// The copy buttons beside links, codes and sentences.

import { byId } from "./dom.js";

export function enableCopyButtons() {
  for (const button of document.querySelectorAll("[data-copy]")) {
    button.addEventListener("click", async () => {
      const value = byId(button.getAttribute("data-copy") ?? "");
      const label = /** @type {HTMLElement} */ (button.firstElementChild);
      try {
        await navigator.clipboard.writeText(value.textContent ?? "");
        label.textContent = "Copied";
      } catch {
        // Browsers withhold the clipboard over plain HTTP.
        getSelection()?.selectAllChildren(value);
        label.textContent = "Selected";
      }
      setTimeout(() => (label.textContent = "Copy"), 2000);
    });
  }
}
