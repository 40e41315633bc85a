// Writing a message. The draft is stored as it is typed, and goes to the outbox on Send.

import { call, filePatienceMs } from "../common/api.js";
import { byId, el, fill, inputById, setText, show, whenChanged } from "../common/dom.js";
import { attempt, button } from "../common/forms.js";
import { Refusal } from "../common/refusal.js";
import { forget, load, save } from "../common/storage.js";
import { fileSize } from "./files.js";
import { followingLog, scrollToEnd } from "./follow.js";
import { Outbox } from "./outbox.js";
import { keyOf } from "./seats.js";

/** @import { Attachment } from "./envelope.js" */
/** @import { Draft } from "./outbox.js" */

const maxFilesInMessage = 10;

export class Composer {
  #form = /** @type {HTMLFormElement} */ (byId("composer"));
  #message = inputById("message");
  #done = inputById("done");
  /** @type {Attachment[]} uploaded, and not yet sent */
  #files = [];
  #seated = false;
  #key;
  #feed;
  #outbox;

  /** @param {import("./feed.js").Feed} feed */
  constructor(feed) {
    this.#key = keyOf("draft", feed.side);
    this.#feed = feed;
    this.#outbox = new Outbox(feed, {
      onChange: () => this.#form.isConnected && followingLog(() => this.#showUnsent()),
      onRefused: (draft, refusal) => this.#form.isConnected && this.#putBack(draft, refusal),
    });
    this.#draft = load(this.#key) ?? this.#draft;
    this.#form.oninput = () => this.#keepDraft();
    this.#form.onsubmit = (event) => {
      event.preventDefault();
      this.#send();
    };
    this.#message.onkeydown = (event) => {
      // A touch keyboard has no Shift+Enter, so there Enter makes a new line.
      if (event.key !== "Enter" || event.shiftKey || event.isComposing || matchMedia("(pointer: coarse)").matches) return;
      event.preventDefault();
      this.#form.requestSubmit();
    };
    if (document.getElementById("attach")) this.#enableFiles();
    this.#outbox.flush();
  }

  /** Whether leaving now would strand something that the person wrote. */
  get hasUnsent() {
    return this.#outbox.waiting.length > 0 || !isEmpty(this.#draft);
  }

  /** @param {boolean} seated whether this side can still speak */
  show(seated) {
    this.#seated = seated;
    show("composer", seated);
    this.#showUnsent();
  }

  /** @returns {Draft} */
  get #draft() {
    return { text: this.#message.value, done: this.#done.checked, files: this.#files };
  }

  set #draft({ text, done, files }) {
    this.#message.value = text;
    this.#done.checked = done;
    this.#setFiles(files);
  }

  #keepDraft() {
    if (isEmpty(this.#draft)) forget(this.#key);
    else save(this.#key, this.#draft);
  }

  #send() {
    const draft = this.#draft;
    const uploading = this.#form.hasAttribute("data-busy");
    if (isEmpty(draft) || uploading) return;
    setText("send-problem", "");
    this.#outbox.add({ ...draft, text: draft.text.trim() });
    this.#draft = { text: "", done: false, files: [] };
    scrollToEnd();
  }

  /**
   * Returns a refused message to the box, ahead of whatever has been typed since.
   * @param {Draft} refused
   * @param {Refusal} refusal
   */
  #putBack(refused, refusal) {
    const since = this.#draft;
    this.#draft = {
      text: [refused.text, since.text].filter(Boolean).join("\n"),
      done: refused.done || since.done,
      files: [...(refusal.code === "no_such_file" ? [] : refused.files), ...since.files],
    };
    setText("send-problem", refusal.message);
  }

  #showUnsent() {
    const { waiting, trouble } = this.#outbox;
    const onItsWay = trouble ? `Not sent yet. ${trouble.message} This page keeps trying.` : "Sending…";
    const unsent = waiting.map(({ text, done, files }) => ({ text, done, files, note: this.#seated ? onItsWay : "This may not have been sent." }));
    if (!this.#seated && !isEmpty(this.#draft)) unsent.push({ ...this.#draft, note: "This was never sent." });
    drawUnsent(unsent);
  }

  #enableFiles() {
    const picker = inputById("file");
    byId("attach").onclick = () => picker.click();
    picker.onchange = () => attempt(this.#form, async () => {
      const chosen = [...(picker.files ?? [])];
      picker.value = "";
      try {
        for (const file of chosen) await this.#upload(file, Number(picker.dataset.maxBytes));
      } finally {
        setText("uploading", "");
      }
    });
  }

  /**
   * @param {File} file
   * @param {number} maxBytes checked here, since a browser may hide a refusal that comes while it is still sending
   */
  async #upload(file, maxBytes) {
    if (file.size > maxBytes) throw new Error(`${file.name} is too large. A file may have up to ${fileSize(maxBytes)}.`);
    if (file.size === 0) throw new Error(`${file.name} is empty.`);
    if (this.#files.length >= maxFilesInMessage) throw new Error(`A message takes ${maxFilesInMessage} files. Send these first.`);
    setText("uploading", `Uploading ${file.name}…`);
    const path = `${this.#feed.path}/files?${new URLSearchParams({ name: file.name })}`;
    try {
      /** @type {Attachment} */
      const uploaded = await call("POST", path, { secret: this.#feed.side.seat, body: file, signal: AbortSignal.timeout(filePatienceMs) });
      this.#setFiles([...this.#files, uploaded]);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      // The server's own words name the line that holds a secret.
      throw new Error(`${file.name} was not attached. ${error.code.startsWith("refused_") ? error.detail : error.message}`);
    }
  }

  /** @param {Attachment[]} files */
  #setFiles(files) {
    this.#files = files;
    fill(byId("attached"), ...files.map((file) => {
      const remove = button("Remove", "small", () => this.#setFiles(this.#files.filter((other) => other !== file)), file.name);
      return el("li", "file-row", el("p", "", el("b", "words", file.name), el("span", "hint", fileSize(file.size))), remove);
    }));
    this.#keepDraft();
  }
}

/** @param {Draft} draft */
const isEmpty = ({ text, done, files }) => !text.trim() && !done && files.length === 0;

const drawUnsent = whenChanged((/** @type {(Draft & {note: string})[]} */ unsent) => {
  fill(byId("unsent"), ...unsent.map(({ text, done, files, note }) => el("div", "unsent",
    el("p", "bubble words", [text, ...files.map(({ name }) => name), done && "My part is done"].filter(Boolean).join("\n")),
    el("p", "hint", note))));
});
