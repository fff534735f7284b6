// The zoomable timeline: the reel, events, shots and the five curves.

const CURVE_RATE = 25;
const CURVE_COLOURS = { fused: "#7d8aa0", semantic: "#9467d6", sensory: "#2aa08c", visual: "#2b8fd9", audio: "#d9822b" };
const TICK_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600];
const GUTTER = 66;
const RULER = 20;
const ROWS = { reel: 28, events: 16, shots: 14, fused: 52, semantic: 34, sensory: 34, visual: 34, audio: 34 };
const ROW_GAP = 2.5;
const GRIP = 6;
const CLOSEST_SECONDS = 2;

class Timeline {
  time = 0;
  #drag = null;

  constructor(canvas, analysis, curves, edit, onSeek) {
    Object.assign(this, { canvas, analysis, curves, edit, onSeek });
    this.duration = analysis.source.duration;
    this.view = { start: 0, seconds: this.duration };
    canvas.ariaValueMax = this.duration;
    canvas.addEventListener("pointerdown", (event) => this.#press(event));
    canvas.addEventListener("pointermove", (event) => this.#move(event));
    canvas.addEventListener("pointerup", (event) => this.#release(event));
    canvas.addEventListener("pointercancel", () => (this.#drag = null));
    canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    new ResizeObserver(() => this.draw()).observe(canvas);
  }

  zoom(factor, about = this.time) {
    const seconds = clamp(this.view.seconds / factor, Math.min(CLOSEST_SECONDS, this.duration), this.duration);
    const share = clamp((about - this.view.start) / this.view.seconds, 0, 1);
    this.#show(about - share * seconds, seconds);
  }

  follow(time) {
    const { start, seconds } = this.view;
    this.time = time;
    this.canvas.ariaValueNow = time;
    this.canvas.ariaValueText = formatTime(time);
    const isOutside = time < start || time > start + seconds;
    this.#show(isOutside && !this.#drag ? time - seconds / 5 : start, seconds);
  }

  draw() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    Object.assign(this.canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const pen = this.canvas.getContext("2d");
    const ink = getComputedStyle(this.canvas).color;
    const fill = (colour, alpha = 1) => Object.assign(pen, { fillStyle: colour, globalAlpha: alpha });
    const boxes = (spans, top, tall, gap = 0) => {
      for (const span of spans) {
        const left = Math.max(this.#x(span.start), GUTTER);
        const right = Math.min(this.#x(span.end), width);
        if (right > left) pen.fillRect(left, top, Math.max(right - left - gap, 0.5), tall);
      }
    };
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, { font: "12px system-ui, sans-serif", textBaseline: "middle" });

    fill("#f2c230", 0.16);
    boxes(this.edit.spans, RULER, height);
    fill(ink, 0.7);
    this.#drawRuler(pen, width);
    let top = RULER;
    for (const [name, tall] of Object.entries(ROWS)) {
      fill(ink, 0.7).fillText(name, 0, top + tall / 2);
      fill(ink, 0.04).fillRect(GUTTER, top, width, tall);
      if (name === "reel") fill("#f2c230"), boxes(this.edit.spans, top, tall);
      else if (name === "events") fill("#d6455d"), boxes(this.analysis.events, top, tall);
      else if (name === "shots") fill(ink, 0.25), boxes(this.analysis.shots, top, tall, 1);
      else if (!this.curves[name]) fill(ink, 0.5).fillText("no sound", GUTTER + 8, top + tall / 2);
      else this.#drawCurve(fill(CURVE_COLOURS[name]), this.curves[name], top, tall, width);
      top += tall + ROW_GAP;
    }
    if (this.#x(this.time) >= GUTTER) fill(ink).fillRect(this.#x(this.time) - 0.75, RULER - 4, 1.5, height);
  }

  #drawRuler(pen, width) {
    const { start, seconds } = this.view;
    const step = TICK_SECONDS.find((each) => (each / seconds) * (width - GUTTER) > 70) ?? 43200;
    for (let time = Math.ceil(start / step) * step; time < start + seconds; time += step) {
      pen.fillRect(this.#x(time), 2, 1, RULER - 6);
      pen.fillText(formatTime(time), this.#x(time) + 4, 9);
    }
  }

  /** Each column shows the highest value under it, so that no peak hides when zoomed out. */
  #drawCurve(pen, thousandths, top, tall, width) {
    pen.beginPath();
    pen.moveTo(GUTTER, top + tall);
    for (let x = GUTTER; x <= width; x++) {
      const first = Math.min(Math.floor(this.#time(x) * CURVE_RATE), thousandths.length - 1);
      const last = Math.min(this.#time(x + 1) * CURVE_RATE, thousandths.length);
      let peak = thousandths[first];
      for (let step = first + 1; step < last; step++) peak = Math.max(peak, thousandths[step]);
      pen.lineTo(x, top + tall * (1 - peak / 1000));
    }
    pen.lineTo(width, top + tall);
    pen.fill();
  }

  #x(time) {
    return GUTTER + ((time - this.view.start) / this.view.seconds) * (this.canvas.clientWidth - GUTTER);
  }

  #time(x) {
    return this.view.start + ((x - GUTTER) / (this.canvas.clientWidth - GUTTER)) * this.view.seconds;
  }

  #show(start, seconds) {
    this.view = { start: clamp(start, 0, this.duration - seconds), seconds };
    this.draw();
  }

  #edgeAt({ offsetX, offsetY }) {
    const index = this.edit.indexNear(this.#time(offsetX));
    if (index < 0 || offsetY < RULER || offsetY > RULER + ROWS.reel) return null;
    const [toStart, toEnd] = ["start", "end"].map((edge) => Math.abs(this.#x(this.edit.spans[index][edge]) - offsetX));
    return Math.min(toStart, toEnd) <= GRIP ? { index, edge: toStart < toEnd ? "start" : "end" } : null;
  }

  #press(event) {
    this.canvas.setPointerCapture(event.pointerId);
    this.#drag = { x: event.offsetX, time: this.#time(event.offsetX), grip: this.#edgeAt(event), hasMoved: false };
  }

  #move(event) {
    const drag = this.#drag;
    this.canvas.style.cursor = (drag ? drag.grip : this.#edgeAt(event)) ? "ew-resize" : "pointer";
    if (!drag || (!drag.hasMoved && Math.abs(event.offsetX - drag.x) < 4)) return;
    const time = this.#time(event.offsetX);
    if (drag.grip) this.edit.trim(drag.grip.index, drag.grip.edge, time, { continuing: drag.hasMoved });
    else this.#show(this.view.start + drag.time - time, this.view.seconds);
    drag.hasMoved = true;
  }

  #release(event) {
    if (this.#drag && !this.#drag.hasMoved && event.offsetX >= GUTTER) this.onSeek(this.#time(event.offsetX));
    this.#drag = null;
  }

  /** The wheel scrolls the page as usual, unless it pinches or the timeline has the focus. */
  #wheel(event) {
    if (!event.ctrlKey && document.activeElement !== this.canvas) return;
    event.preventDefault();
    this.zoom(Math.exp(-event.deltaY / 300), this.#time(event.offsetX));
  }
}
