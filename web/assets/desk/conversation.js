// The screen for one conversation, with its timeline kept live.

import { byId, el, fill, setText, show, whenChanged } from "../common/dom.js";
import { attempt } from "../common/forms.js";
import { Refusal, explain } from "../common/refusal.js";
import { localTime } from "../common/time.js";
import { Composer } from "./composer.js";
import { drawDetails } from "./details.js";
import { liveList } from "./list.js";
import { drawProposal, proposalState } from "./proposal.js";
import { TimelineScroller } from "./scroller.js";
import { drawStep, sentence } from "./steps.js";
import { Timeline } from "./timeline.js";
import { onView } from "./views.js";
import { fullName } from "./who.js";
import { words } from "./words.js";

/** @import { Desk } from "./desk.js" */
/** @import { Conversation, Step, Thread } from "./records.js" */
/** @typedef {{step: Step, first: boolean, proposal?: ReturnType<typeof proposalState>}} Entry first is the first unread one */

export class ConversationScreen {
  /** @type {Timeline | undefined} */
  #timeline;
  /** @type {Timeline | undefined} the one being read just now */
  #reading;
  #scroller = new TimelineScroller(() => this.#timeline?.markSeen());
  #desk;
  #composer;
  #showEntries;
  #showDetails;

  /** @param {Desk} desk */
  constructor(desk) {
    this.#desk = desk;
    this.#composer = new Composer(desk, () => (this.#scroller.followOwn = true));
    this.#showEntries = liveList(byId("timeline"), ({ step }) => String(step.n), (/** @type {Entry} */ entry) => this.#drawEntry(entry));
    this.#showDetails = whenChanged((/** @type {[Conversation, string]} */ [conversation, purgeAt]) => drawDetails(desk, conversation, purgeAt));

    onView((view) => this.#open(view.screen === "conversation" ? view.id : undefined));
    desk.onChange(() => this.#catchUp());
    byId("timeline-retry").onclick = () => this.#catchUp();
    byId("details-toggle").onclick = () => this.#unfoldDetails(!!byId("details").hidden);
    byId("earlier").onclick = () => attempt(byId("earlier-part"), async () => {
      await this.#timeline?.readEarlier();
      this.#scroller.keepPlace(() => this.#draw());
    });
  }

  /** @param {string | undefined} id */
  #open(id) {
    if (this.#timeline && !id) this.#desk.refresh(); // for its unread mark
    this.#timeline = id ? new Timeline(this.#desk, id) : undefined;
    this.#showEntries([]);
    if (!id) return;
    for (const part of ["earlier", "new-below", "conversation-foot", "details-toggle", "timeline-retry"]) show(part, false);
    this.#unfoldDetails(false);
    const known = this.#desk.thread(id)?.conversation;
    fill(byId("purpose"), known ? words(known.purpose) : "Conversation");
    setText("partner", known ? fullName(this.#desk.otherIn(known)) : "");
    setText("timeline-state", "Loading…");
    this.#composer.open(id);
    this.#catchUp();
  }

  /** @param {boolean} visible */
  #unfoldDetails(visible) {
    show("details", visible);
    byId("details-toggle").ariaExpanded = String(visible);
  }

  /** Reads until the timeline has all that the overview knows of. */
  async #catchUp() {
    const timeline = this.#timeline;
    if (!timeline || this.#reading === timeline || !this.#isBehind(timeline)) return;
    this.#reading = timeline;
    const listed = this.#desk.thread(timeline.id);
    const opening = !timeline.thread;
    const failure = await timeline.readLater().catch((/** @type {unknown} */ error) => error);
    if (this.#reading === timeline) this.#reading = undefined;
    if (timeline !== this.#timeline || this.#desk.closed) return;

    const gone = failure instanceof Refusal && failure.code === "not_found";
    setText("timeline-state", gone ? "This conversation has been erased from the server." : failure ? `The conversation could not be loaded. ${explain(failure)}` : "");
    show("timeline-retry", !!failure && !gone);
    show("conversation-foot", !gone && !!timeline.thread);
    show("details-toggle", !gone && !!timeline.thread);
    if (gone) {
      this.#showEntries([]);
      this.#unfoldDetails(false);
    }
    if (failure) return;
    this.#scroller.showNews(() => this.#draw(), opening);
    if (this.#desk.thread(timeline.id) !== listed) this.#catchUp();
  }

  /** @param {Timeline} timeline */
  #isBehind({ id, thread }) {
    const listed = this.#desk.thread(id);
    // Expiry changes the status with no event.
    return !thread || !listed || listed.cursor > thread.cursor || listed.conversation.status !== thread.conversation.status;
  }

  #draw() {
    const { thread, steps = [], seenBefore = 0, hasEarlier = false } = this.#timeline ?? {};
    if (!thread) return;
    const firstUnread = seenBefore > 0 && steps.find(({ n, from, as }) => n > seenBefore && !(from === this.#desk.handle && as === "person"));
    this.#showDetails([thread.conversation, thread.purge_at]);
    this.#showEntries(steps.map((step) => {
      const proposal = step.kind === "proposal" && thread.proposals.find(({ id }) => id === step.proposal_id);
      return { step, first: step === firstUnread, proposal: proposal ? proposalState(this.#desk, thread, proposal) : undefined };
    }));
    show("earlier", hasEarlier);
  }

  /** @param {Entry} entry */
  #drawEntry({ step, first, proposal }) {
    const { conversation } = /** @type {Thread} */ (this.#timeline?.thread);
    const other = this.#desk.otherIn(conversation);
    return el("div", "entry",
      first && el("p", "divider", "New"),
      proposal ? drawProposal(this.#desk, `${localTime(step.at)} · ${sentence(step, other)}`, proposal) : drawStep(step, other, conversation));
  }
}
