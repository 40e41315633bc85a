// A message's files: downloading them, and previewing pictures.

import { fetchBlob } from "../common/api.js";
import { el } from "../common/dom.js";
import { download } from "../common/download.js";
import { attempt, button, problemLine } from "../common/forms.js";
import { Refusal } from "../common/refusal.js";

/** Only these are ever shown, since none of them can hold a script. */
const pictureTypes = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/** @param {number} bytes */
export function fileSize(bytes) {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 1024 ** 2 ? `${Math.round(bytes / 1024)} KB` : `${Number((bytes / 1024 ** 2).toFixed(1))} MB`;
}

/**
 * @param {import("./envelope.js").Attachment} file
 * @param {import("./feed.js").Feed} feed
 */
export function drawFile({ id, name, size, type }, { path, watch }) {
  /** @type {Blob | undefined} kept, so that a picture on show can be saved after the room has gone */
  let bytes;
  const content = async () => (bytes ??= await fetchBlob(`${path}/files/${id}`, watch).catch(sayIfErased));
  const save = button("Download", "small", () => attempt(card, async () => download(name, "application/octet-stream", await content())), name);
  const card = el("div", "file",
    el("div", "file-row", el("p", "", el("b", "words", name), el("span", "hint", fileSize(size))), save),
    problemLine());

  if (pictureTypes.includes(type)) {
    // The frame has its height from the start, so the log does not jump when the picture comes.
    const frame = el("div", "preview");
    card.prepend(frame);
    onceInView(frame, () => content().then(
      (blob) => frame.append(picture(new Blob([blob], { type }), name, frame)),
      (error) => (frame.textContent = error.message)));
  }
  return card;
}

/**
 * @param {Blob} blob
 * @param {string} name
 * @param {HTMLElement} frame
 */
function picture(blob, name, frame) {
  const image = Object.assign(el("img", ""), { src: URL.createObjectURL(blob), alt: `Picture: ${name}` });
  image.onerror = () => (frame.textContent = "This picture cannot be shown.");
  return image;
}

/**
 * @param {unknown} error
 * @returns {never}
 */
function sayIfErased(error) {
  throw error instanceof Refusal && error.final ? new Error("This file is no longer on the server.") : error;
}

/**
 * @param {Element} element
 * @param {() => void} action
 */
function onceInView(element, action) {
  const observer = new IntersectionObserver((changes) => {
    if (!changes.some(({ isIntersecting }) => isIntersecting)) return;
    observer.disconnect();
    action();
  }, { rootMargin: "300px" });
  observer.observe(element);
}
