// Scrolling a conversation's timeline: following its end, or keeping the reader's place.

import { byId, show } from "../common/dom.js";
import { keepPlace } from "./list.js";

export class TimelineScroller {
  /** Whether the next step is the person's own, which is always brought into sight. */
  followOwn = false;
  #wasAtEnd = false;
  /** The scroller's height when #wasAtEnd was set. */
  #height = 0;
  #scroller = byId("timeline-scroller");
  #onSeen;

  /** @param {() => void} onSeen called when the person has the newest step in sight */
  constructor(onSeen) {
    this.#onSeen = onSeen;
    this.#scroller.onscroll = () => this.#noticeMove();
    new ResizeObserver(() => this.#noticeMove()).observe(this.#scroller);
    byId("new-below").onclick = () => this.#scrollToEnd();
  }

  /** @param {() => void} draw */
  keepPlace(draw) {
    keepPlace(this.#scroller, draw);
  }

  /**
   * Follows new steps only from the end, and only as far as leaves the step
   * that was last in sight. A long step is thus read from its start.
   * @param {() => void} draw
   * @param {boolean} opening whether this is the timeline's first drawing
   */
  showNews(draw, opening) {
    const list = byId("timeline");
    const following = this.#atEnd();
    const shown = list.children.length;
    this.keepPlace(draw);
    const grew = list.children.length > shown;
    const kept = opening || (grew && this.followOwn) ? list.lastElementChild : grew && following ? list.children[shown - 1] : undefined;
    const distance = kept ? kept.getBoundingClientRect().top - this.#scroller.getBoundingClientRect().top : 0;
    if (distance > 0) this.#scroller.scrollBy(0, distance - 8);
    if (grew) this.followOwn = false;
    if (grew && !opening) show("new-below");
    if (opening) this.#onSeen();
    this.#noticeEnd();
  }

  #atEnd() {
    const { scrollHeight, scrollTop, clientHeight } = this.#scroller;
    return scrollHeight - scrollTop - clientHeight < 24;
  }

  #scrollToEnd() {
    this.#scroller.scrollTo(0, this.#scroller.scrollHeight);
    this.#noticeEnd();
  }

  /**
   * A growing draft, or the keyboard, must not cover the message being answered.
   * A late scroll event can be the first to show the new height.
   */
  #noticeMove() {
    const height = this.#scroller.clientHeight;
    if (height === 0) return; // another screen is showing
    if (this.#wasAtEnd && height !== this.#height) this.#scrollToEnd();
    else this.#noticeEnd();
  }

  #noticeEnd() {
    [this.#wasAtEnd, this.#height] = [this.#atEnd(), this.#scroller.clientHeight];
    if (!this.#wasAtEnd || document.hidden) return;
    show("new-below", false);
    this.#onSeen();
  }
}
