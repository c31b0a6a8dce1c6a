// Home's picture: one finished training, played in a loop without a word to the server.

import { Answers } from "./answers.js";
import { element, partsOf, setText, themeOf, unpack, wantsStillness } from "./dom.js";
import { Network } from "./network.js";
import { Plane, swatch } from "./plane.js";

const LEARNING_MS = 9000;
const RESTING_MS = 2500;

class Film {
  elapsed = wantsStillness() ? LEARNING_MS : 0;

  constructor(root) {
    const parts = partsOf(root);
    Object.assign(this, { root, parts, network: new Network(parts.network) });
    this.plane = new Plane(parts.plane);
    this.resizes = new ResizeObserver(() => this.#refresh());
    this.resizes.observe(root);
    parts.play.onclick = () => this.#setPlaying(!this.playing);
  }

  receive(scene) {
    if (!this.scene) {
      Object.assign(this, { scene, weights: unpack(scene.weights), right: unpack(scene.right) });
      this.answers = new Answers(scene);
      scene.classes.forEach(({ name, colour }, code) =>
        this.parts.legend.append(swatch(code, colour), element("span", {}, name)),
      );
      this.#setPlaying(!wantsStillness());
    }
    this.#refresh();
  }

  stop() {
    cancelAnimationFrame(this.request);
    this.resizes.disconnect();
  }

  #setPlaying(playing) {
    this.playing = playing;
    this.parts.play.textContent = playing ? "Pause" : "Play";
    cancelAnimationFrame(this.request);
    let before;
    const tick = (now) => {
      this.elapsed =
        (this.elapsed + Math.min(now - (before ?? now), 100)) % (LEARNING_MS + RESTING_MS);
      before = now;
      this.#draw();
      this.request = requestAnimationFrame(tick);
    };
    if (playing) this.request = requestAnimationFrame(tick);
  }

  #refresh() {
    if (!this.scene) return;
    const theme = themeOf(this.root);
    this.network.setScene(this.answers, theme);
    this.plane.setScene(this.scene, theme);
    this.epoch = null;
    this.#draw();
  }

  #draw() {
    const { answers, parts, right } = this;
    const size = this.scene.weightCount;
    // The first epochs change the most, so they get the most time.
    const epoch = Math.round((right.length - 1) * Math.min(this.elapsed / LEARNING_MS, 1) ** 1.6);
    if (epoch === this.epoch) return;
    this.epoch = epoch;
    answers.update(this.weights.subarray(epoch * size, (epoch + 1) * size));
    this.network.draw();
    this.plane.draw(answers);
    setText(parts.epoch, `Epoch ${epoch}`);
    setText(parts.right, `${Math.round(100 * right[epoch])}% of unseen notes right`);
  }
}

export const styles = ["picture", "home"];

export function start(root) {
  return new Film(root);
}
