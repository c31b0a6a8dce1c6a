// The clock. Python trains a little ahead and sends each epoch's weights; this shows them in turn.
// It asks for nothing while paused, and a hidden tab gets no animation frames to ask from.

import { unpack } from "./dom.js";
import { Wire } from "./wire.js";

const KEPT_WEIGHTS = 8_000_000;
/** Weights move fastest at first, so play starts at this many epochs a second, and gathers pace. */
const STARTING_PACE = 12;
/** A plane that changes colour with every epoch must not flash more than three times a second. */
const CALM_PACE = 5;
/** A short first batch arrives sooner. */
const FIRST_BATCH = 20;
/** Each request costs the server about as much as a second of training does. */
const SECONDS_ASKED_FOR = 2;

export class Player {
  playing = false;
  /** The epoch on show, the one that should be, and the last that has been. */
  epoch = 0;
  wanted = 0;
  furthest = 0;
  scores = [];
  #frames = new Map();
  #actions = [];
  #stepsOwed = 0;
  #drawn = null;
  #due = 0;
  #request = 0;

  constructor(send, { onMessage, onFrame }) {
    Object.assign(this, { wire: new Wire(send), onMessage, onFrame });
  }

  get weights() {
    return this.#frames.get(this.epoch);
  }

  /** Whether Python has yet to answer something that the visitor did. */
  get isChanging() {
    return this.#actions.length > 0 || Boolean(this.wire.waiting?.action);
  }

  get isSettled() {
    return !this.isChanging && this.epoch === this.wanted && this.told === this.epoch;
  }

  get isAtEnd() {
    return Boolean(this.ending) && this.wanted >= this.scores.length - 1;
  }

  get #isThrashing() {
    const near = this.scores.slice(Math.max(this.epoch - 3, 0), this.epoch + 4);
    return near.some(({ training }, at) => training > near[at - 1]?.training + 0.15);
  }

  play() {
    this.wanted = this.epoch;
    this.playing = true;
    this.redraw();
  }

  pause() {
    this.playing = false;
    this.seek(this.epoch);
  }

  seek(epoch) {
    this.wanted = this.ending ? Math.min(epoch, this.scores.length - 1) : epoch;
    this.redraw();
  }

  /** A step that is asked for during a change is taken from the change's result. */
  step() {
    if (this.playing) this.pause();
    if (this.isChanging) this.#stepsOwed++;
    else this.seek(this.wanted + 1);
  }

  act(action) {
    if (action.do === "reset") this.#stepsOwed = 0;
    this.#actions.push(action);
    this.#ask();
    this.redraw();
  }

  redraw() {
    this.#drawn = null;
    this.#schedule();
  }

  #schedule() {
    this.#request ||= requestAnimationFrame((now) => this.#tick(now));
  }

  stop() {
    cancelAnimationFrame(this.#request);
    this.#request = -1;
    this.wire.close();
  }

  receive(message) {
    const request = this.wire.settle(message);
    // A rerun of the whole page repeats the scene unasked.
    if (!request && (message.id || message.version === this.version)) return;
    if (message.scene) this.#begin(message);
    this.#store(message);
    const stoppedShort = message.epoch < request?.epoch && this.wanted === request.epoch;
    if (stoppedShort) this.wanted = message.epoch;
    // On the way to a distant epoch, show how far training has come.
    if (message.scene || (message.start < message.epoch && this.wanted > message.start)) {
      this.epoch = message.start;
    }
    Object.assign(this, { told: message.epoch, pace: message.pace, ending: message.ending });
    this.furthest = Math.max(this.furthest, this.epoch);
    for (; this.#stepsOwed && !this.isChanging; this.#stepsOwed--) this.step();
    this.onMessage(message);
    this.#ask();
    this.redraw();
  }

  #begin({ version, scene, epoch, validBefore }) {
    for (const kept of this.#frames.keys()) if (kept >= validBefore) this.#frames.delete(kept);
    Object.assign(this, { version, wanted: epoch, furthest: scene.furthest });
    this.weightCount = scene.weightCount;
  }

  #store({ start, weights, scoresFrom, scores }) {
    const numbers = unpack(scores);
    this.scores.length = scoresFrom;
    for (let at = 0; at < numbers.length; at += 3) {
      this.scores.push({ training: numbers[at], test: numbers[at + 1], right: numbers[at + 2] });
    }
    const [all, size] = [unpack(weights), this.weightCount];
    for (let at = 0; at * size < all.length; at++) {
      this.#frames.set(start + at, all.subarray(at * size, (at + 1) * size));
    }
    // The oldest go first. Python can make any epoch again.
    for (const kept of this.#frames.keys()) {
      if (this.#frames.size * size <= KEPT_WEIGHTS) break;
      if (kept !== this.epoch) this.#frames.delete(kept);
    }
  }

  #tick(now) {
    this.#request = 0;
    if (!this.version) return;
    if (this.playing && !this.isChanging && this.epoch === this.wanted) this.#advance(now);
    this.lastTick = now;
    if (this.#frames.has(this.wanted) && !this.isChanging) this.epoch = this.wanted;
    this.furthest = Math.max(this.furthest, this.epoch);
    this.#ask();
    if (this.#drawn !== this.epoch || !this.playing) this.onFrame();
    this.#drawn = this.epoch;
    if (this.playing) this.#schedule();
  }

  #advance(now) {
    const pace = Math.min(this.pace, this.#isThrashing ? CALM_PACE : STARTING_PACE + this.epoch);
    this.#due = Math.min(this.#due + (pace * (now - (this.lastTick ?? now))) / 1000, 2);
    if (this.isAtEnd) this.playing = false;
    // A little slack, or jitter in the frames' times would skip one and double the next.
    while (this.#due > 0.7 && this.#frames.has(this.wanted + 1)) {
      this.wanted++;
      this.#due--;
    }
  }

  #ask() {
    if (this.wire.waiting || !this.version) return;
    const ask = (start, count, action) => {
      const { version, wanted: epoch, scores } = this;
      this.wire.ask({ version, epoch, known: scores.length, start, count, action });
    };
    if (this.#actions.length) {
      ask(this.wanted, FIRST_BATCH, this.#actions.shift());
    } else if (!this.#frames.has(this.wanted)) {
      ask(this.wanted, FIRST_BATCH);
    } else if (this.playing) {
      let next = this.wanted + 1;
      while (this.#frames.has(next) && next <= this.wanted + this.pace + 1) next++;
      const isLeft = !this.ending || next < this.scores.length;
      if (isLeft && next <= this.wanted + Math.ceil(this.pace))
        ask(next, Math.ceil(SECONDS_ASKED_FOR * this.pace));
    } else if (this.told !== this.wanted) {
      ask(this.wanted, 0);
    }
  }
}
