// A conversation's messages, fetched only while their section is open.

import { el } from "../common/dom.js";
import { attempt, button, problemLine } from "../common/forms.js";
import { localTime } from "../common/time.js";
import { words } from "./words.js";

/** @import { Desk, Message } from "./desk.js" */

const pageSize = 50;

/**
 * @param {Desk} desk
 * @param {string} conversation its id
 */
export function messagesSection(desk, conversation) {
  const log = Object.assign(el("div", "log"), { role: "log", ariaLabel: "Messages" });
  const earlier = Object.assign(button("Show earlier messages", "small", () => attempt(element, readEarlier)), { hidden: true });
  const element = el("details", "", el("summary", "", "Messages"),
    el("div", "stack", el("div", "", earlier), log, problemLine()));
  let oldest = "";
  let newest = "";
  let stale = true;

  /** @param {string} query */
  async function read(query) {
    /** @type {{messages: Message[]}} */
    const { messages } = await desk.read(`/conversations/${conversation}/messages${query}`);
    return messages;
  }

  async function readEarlier() {
    const messages = await read(oldest && `?before=${oldest}`);
    log.prepend(...messages.map((message) => drawMessage(message, desk.handle)));
    earlier.hidden = messages.length < pageSize;
    oldest = messages.at(0)?.id ?? oldest;
    newest ||= messages.at(-1)?.id ?? "";
  }

  async function readLater() {
    const messages = await read(`?after=${newest}`);
    log.append(...messages.map((message) => drawMessage(message, desk.handle)));
    newest = messages.at(-1)?.id ?? newest;
    stale ||= messages.length === pageSize;
  }

  const catchUp = () => attempt(element, async () => {
    while (element.open && stale) {
      stale = false;
      try {
        await (newest ? readLater() : readEarlier());
      } catch (error) {
        stale = true;
        throw error;
      }
    }
  });
  element.ontoggle = catchUp;

  let seen = 0;
  return {
    element,
    /** @param {number} cursor the conversation's latest event */
    update(cursor) {
      stale ||= cursor !== seen;
      seen = cursor;
      catchUp();
    },
  };
}

/**
 * @param {Message} message
 * @param {string} ownHandle
 */
function drawMessage({ sender, created_at, text }, ownHandle) {
  return el("div", sender.handle === ownHandle ? "message own" : "message",
    el("p", "byline", el("b", "words", sender.label), el("span", "", `@${sender.handle} · ${localTime(created_at)}`)),
    el("p", "bubble", words(text)));
}
