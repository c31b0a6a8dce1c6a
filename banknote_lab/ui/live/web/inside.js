// The Inside page: it joins the clock, the drawings and the controls.

import { Answers } from "./answers.js";
import { showChips, showChoices } from "./controls.js";
import { drawCurves } from "./curves.js";
import { partsOf, setText, themeOf, wantsStillness, whole } from "./dom.js";
import { Equations } from "./equations.js";
import { Plane, swatch } from "./plane.js";
import { Player } from "./player.js";
import { Workbench } from "./workbench.js";

function costText(cost) {
  if (!Number.isFinite(cost)) return "∞";
  if (cost >= 1000) return cost < 1e6 ? whole(Math.round(cost)) : cost.toExponential(1);
  return cost.toFixed(cost < 0.01 ? 5 : 3);
}

class Inside {
  /** The class that a tap on the plane adds a point of. With none, a tap picks a row. */
  brush = null;

  constructor(root, send) {
    const parts = partsOf(root);
    const player = new Player(send, {
      onMessage: (message) => this.#take(message),
      onFrame: () => this.#draw(),
    });
    const act = (action) => player.act(action);
    const pause = () => player.pause();
    Object.assign(this, { root, parts, player, act });
    this.workbench = new Workbench(parts.network, { act, pause, redraw: () => player.redraw() });
    this.equations = new Equations(parts.equations, act);
    this.plane = new Plane(parts.plane);
    this.plane.listen((place, row) => this.#tap(place, row));
    this.#listen(parts, player, act);
    this.resizes = new ResizeObserver(() => this.#refresh());
    for (const part of [parts.network, parts.plane, parts.chart]) this.resizes.observe(part);
  }

  receive(message) {
    this.player.receive(message);
    // Streamlit repeats the last message when the theme changes.
    if (this.theme && themeOf(this.root).text !== this.theme.text) this.#refresh();
  }

  stop() {
    this.player.stop();
    this.resizes.disconnect();
  }

  #listen(parts, player, act) {
    const set = (name, value) => act({ do: "set", name, value });
    const goTo = (epoch) => {
      player.pause();
      player.seek(epoch);
    };
    parts.play.onclick = () => (player.playing ? player.pause() : this.#play());
    parts.forward.onclick = () => {
      this.#leaveMember();
      player.step();
    };
    parts.reset.onclick = () => {
      player.pause();
      act({ do: "reset" });
    };
    parts.time.oninput = () => goTo(parts.time.valueAsNumber);
    parts.showNetwork.onclick = () => set("view", "network");
    parts.showStep.onclick = () => {
      player.pause();
      set("view", "step");
    };
    parts.fewer.onclick = () => act({ do: "deepen", by: -1 });
    parts.more.onclick = () => act({ do: "deepen", by: 1 });
    parts.test.onchange = () => set("show_test", parts.test.checked ? "yes" : "no");
    parts.clear.onclick = () => act({ do: "clear" });
    parts.twist.onclick = () =>
      this.#teach({ do: "twist", name: this.scene.lessons.find(({ on }) => on).name });
    parts.reopen.onclick = () => {
      player.pause();
      act({ do: "reopen" });
    };
    parts.train.onclick = () => {
      player.pause();
      act({ do: "train" });
    };
  }

  /** A run's own network cannot be trained here, so a plain one with its layers takes over. */
  #leaveMember() {
    if (this.scene.member && !this.player.isChanging) this.act({ do: "reset" });
  }

  /** Like a film, a finished training plays again from its start. */
  #play() {
    const { player, scene } = this;
    this.#leaveMember();
    const isOver =
      player.isAtEnd || (player.epoch === scene.replaysAt && player.epoch === player.furthest);
    player.play();
    if (isOver && !scene.member) player.seek(0);
    if (scene.view === "step") this.act({ do: "set", name: "view", value: "network" });
  }

  #teach(action) {
    this.player.pause();
    this.act(action);
    if (!wantsStillness()) this.player.play();
  }

  #tap({ x, y }, row) {
    if (this.brush !== null) this.act({ do: "add", x, y, code: this.brush });
    else if (row) {
      this.player.pause();
      this.act({ do: "pick", row });
      this.parts.showStep.scrollIntoView({ block: "nearest" });
    }
  }

  #take({ scene, step, notice }) {
    if (step) this.equations.show(step);
    if (notice || scene) this.notice = notice;
    if (!scene) return;
    const before = this.scene;
    const differs = (...names) =>
      names.some((name) => JSON.stringify(scene[name]) !== JSON.stringify(before?.[name]));
    this.scene = scene;
    if (this.player.playing) this.#leaveMember(); // Play was pressed while it was on its way.
    if (differs("classes")) this.brush = null;
    this.#showControls(this.parts, scene, this.act);
    this.#showLegend();
    if (differs("sizes", "activation", "plane", "classes", "inputTiles")) {
      this.answers = new Answers(scene);
      this.#refresh();
    } else if (differs("rows", "row", "showTest")) this.plane.setScene(scene, this.theme);
    if (scene.unit) this.workbench.unit = { layer: 1, unit: scene.unit - 1 };
  }

  #showControls(parts, scene, act) {
    const depth = scene.sizes.length - 2;
    const isStep = scene.view === "step";
    showChoices(parts.settings, scene.choices, act);
    showChoices(parts.axes, scene.axes, act);
    showChips(parts.terms, scene.terms, ({ name }) => act({ do: "term", name }));
    showChips(parts.lessons, scene.lessons, ({ name }) => this.#teach({ do: "lesson", name }));
    parts.extras.hidden = !scene.terms.length;
    parts.depth.textContent = `${depth || "No"} hidden layer${depth > 1 ? "s" : ""}`;
    parts.fewer.disabled = depth === 0;
    parts.more.disabled = depth === scene.most.layers;
    parts.test.checked = scene.showTest;
    parts.showNetwork.ariaPressed = String(!isStep);
    parts.showStep.ariaPressed = String(isStep);
    parts.drawing.hidden = isStep;
    parts.equations.hidden = !isStep;
    parts.question.textContent = scene.question;
    parts.story.textContent = scene.story;
    parts.slice.textContent = parts.slice.title = scene.slice;
    Object.assign(parts.twist, { hidden: !scene.twist, textContent: scene.twist });
    Object.assign(parts.reopen, { hidden: !scene.reopen, textContent: scene.reopen });
    parts.clear.hidden = !scene.hasPoints;
    this.#showMember(parts, scene.member, act);
  }

  /** It has no epochs to move through, so its name takes the clock's place. */
  #showMember(parts, member, act) {
    const chips = member?.chips ?? [];
    parts.member.hidden = !member;
    parts.epoch.hidden = parts.time.hidden = Boolean(member);
    parts.memberTitle.textContent = member?.title ?? "";
    showChips(parts.members, chips, ({ name }) => act({ do: "set", name: "member", value: name }));
    parts.curvesTitle.textContent = chips.length ? `Cost of all ${chips.length} together` : "Cost";
    parts.alone.hidden = !chips.length;
  }

  #showLegend() {
    const chips = this.scene.classes.map(({ name, colour }, code) => ({
      name: `class.${code}`,
      text: name,
      label: `Add points of ${name}`,
      icon: swatch(code, colour),
      on: code === this.brush,
      code,
    }));
    showChips(this.parts.legend, chips, ({ code, on }) => {
      this.brush = on ? null : code;
      this.#showLegend();
      this.player.redraw();
    });
    this.parts.legend.classList.toggle("many", chips.length > 4);
    this.parts.plane.classList.toggle("adding", this.brush !== null);
  }

  /** After a change of scene, size or theme. It draws at once, so that no frame is blank. */
  #refresh() {
    if (!this.scene) return;
    const { clientWidth: width, clientHeight: height } = this.parts.chart;
    this.chartSize = { width, height };
    this.theme = themeOf(this.root);
    this.workbench.setScene(this.scene, this.answers, this.theme);
    this.plane.setScene(this.scene, this.theme);
    this.#draw();
  }

  #draw() {
    const { parts, player, answers, workbench, scene } = this;
    const { epoch, furthest, scores } = player;
    answers.update(player.weights);
    if (scene.view === "network") workbench.draw();
    const unit = scene.view === "network" ? workbench.unit : null;
    this.plane.draw(answers, unit);
    const history = { scores, epoch, furthest, marks: scene.marks };
    drawCurves(parts.curves, this.chartSize, history, this.theme);
    setText(parts.showing, unit ? answers.pictureName(unit) : "The network's answer");
    this.#showNumbers(parts, player);
  }

  #showNumbers(parts, player) {
    const { training, test, right } = this.scene.member?.scores ?? player.scores[player.epoch];
    const brush = this.scene.classes[this.brush]?.name;
    const hint = brush
      ? `Tap the plane to add ${brush}.`
      : "Tap a row to follow it, or a class to add points.";
    setText(parts.epoch, `Epoch ${whole(player.epoch)}`);
    setText(parts.playText, player.playing ? "Pause" : "Play");
    setText(parts.trainingCost, costText(training));
    setText(parts.testCost, costText(test));
    setText(parts.right, `${(100 * right).toFixed(1)}%`);
    setText(parts.hint, hint);
    setText(parts.notice, this.notice || (player.isAtEnd ? player.ending : ""));
    parts.time.max = player.furthest;
    parts.time.value = player.wanted;
    parts.train.toggleAttribute("disabled", player.epoch === 0 || Boolean(this.scene.member));
    this.root.classList.toggle("playing", player.playing);
    const isBusy = String(!player.playing && !player.isSettled);
    if (this.root.ariaBusy !== isBusy) this.root.ariaBusy = isBusy;
  }
}

export const styles = ["picture", "inside", "workbench", "equations", "narrow"];

export function start(root, send, files) {
  for (const link of root.querySelectorAll("a[download]")) {
    link.href = `data:text/plain;charset=utf-8,${encodeURIComponent(files[link.download])}`;
  }
  return new Inside(root, send);
}
