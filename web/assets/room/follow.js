// Keeps the newest message in view, or says that there are new ones below.

import { byId, setText, show } from "../common/dom.js";
import { count } from "../common/time.js";

/** How far from the log's end a person may be and still count as following it. */
const slackPx = 80;

/** @type {Element[]} messages that arrived below the screen and have not been on it */
let unseen = [];

export function enableFollowing() {
  history.scrollRestoration = "manual";
  addEventListener("scroll", showCue, { passive: true });
  byId("new-messages").onclick = () => scrollToEnd(unseen[0]);
}

/** How many messages the person has yet to scroll to. */
export const unseenMessages = () => unseen.length;

/**
 * Makes a change to the room's page, and follows it unless the person has scrolled away.
 * @param {() => void} change
 */
export function followingLog(change) {
  const opening = byId("room").hidden;
  const before = { hidden: hiddenBelow(), scrollY, entries: byId("log").childElementCount };
  change();
  const added = [...byId("log").children].slice(before.entries);
  if (opening) return scrollToEnd(byId("ending").hidden ? added.findLast(isMessage) ?? byId("room") : byId("ending"));

  const following = before.hidden < slackPx && before.hidden > -innerHeight;
  if (following && hiddenBelow() + scrollY > before.hidden + before.scrollY) scrollToEnd(added[0]);
  unseen.push(...added.filter(isMessage));
  showCue();
}

/**
 * Scrolls down to the end of the log, but not past the start of first, so that a long message opens at its top.
 * @param {Element} [first]
 */
export function scrollToEnd(first) {
  const toFirst = first ? first.getBoundingClientRect().top - byId("room-bar").offsetHeight - 12 : Infinity;
  scrollBy(0, Math.max(0, Math.min(hiddenBelow(), toFirst)));
}

/** @param {Element} entry */
const isMessage = (entry) => entry.classList.contains("message");

/** Where the screen ends for the log: at the top of what is docked to its bottom. */
const bottomEdge = () => innerHeight - byId("dock").offsetHeight;

/** How many pixels of the log lie below the screen; negative if its end is higher up. */
const hiddenBelow = () => byId("log-end").getBoundingClientRect().bottom - bottomEdge();

function showCue() {
  if (!document.getElementById("dock")) return; // a dead end has replaced the room
  const lowestSeen = bottomEdge() - 40;
  unseen = unseen.filter((message) => message.getBoundingClientRect().top > lowestSeen);
  setText("new-messages", `${count(unseen.length, "new message")} ↓`);
  show("new-messages", unseen.length > 0);
}
