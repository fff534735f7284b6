// The summary as the viewer edits it: spans on whole frames, with a history.

function formatTime(seconds, decimals = 0) {
  const scale = 10 ** decimals;
  const rounded = Math.round(seconds * scale) / scale;
  const hours = Math.floor(rounded / 3600);
  const minutes = String(Math.floor(rounded / 60) % 60);
  const rest = (rounded % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  return hours ? `${hours}:${minutes.padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}

function parseTime(text) {
  const parts = /^(?:(?:(\d+):)?(\d+):)?(\d+(?:[.,]\d*)?)\s*s?$/.exec(text.trim());
  if (!parts) return NaN;
  return 3600 * (parts[1] ?? 0) + 60 * (parts[2] ?? 0) + Number(parts[3].replace(",", "."));
}

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const holds = (span, time) => span.start <= time && time < span.end;

class Edit {
  #history = [];

  constructor(spans, duration, step, onChange) {
    Object.assign(this, { spans, duration, step, onChange });
  }

  get seconds() {
    return this.spans.reduce((sum, span) => sum + span.end - span.start, 0);
  }

  get canUndo() {
    return this.#history.length > 0;
  }

  indexAt(time) {
    return this.spans.findIndex((span) => holds(span, time));
  }

  /** The span under a time, or else the one with the nearest edge. */
  indexNear(time) {
    const distances = this.spans.map((span) => Math.max(span.start - time, time - span.end));
    return distances.indexOf(Math.min(...distances));
  }

  /** Spans that the new one overlaps become part of it. */
  add(start, end) {
    const added = { start: this.#onFrame(Math.min(start, this.duration - this.step)), end: this.#onFrame(end) };
    const others = [];
    for (const span of this.spans) {
      if (span.end <= added.start || added.end <= span.start) others.push(span);
      else Object.assign(added, { start: Math.min(added.start, span.start), end: Math.max(added.end, span.end) });
    }
    const next = others.findIndex((span) => span.start > added.start);
    this.#set(others.toSpliced(next < 0 ? others.length : next, 0, added));
  }

  drop(index) {
    if (index >= 0) this.#set(this.spans.toSpliced(index, 1));
  }

  /** An edge stops at its span's other edge, and at the neighbouring spans. */
  trim(index, edge, time, { continuing = false } = {}) {
    const span = this.spans[index];
    if (!span) return;
    const earlierEnds = this.spans.map((other) => other.end).filter((end) => end <= span.start);
    const laterStarts = this.spans.map((other) => other.start).filter((start) => start >= span.end);
    const [low, high] =
      edge === "start"
        ? [Math.max(0, ...earlierEnds), span.end - this.step]
        : [span.start + this.step, Math.min(this.duration, ...laterStarts)];
    if (continuing) this.spans = this.#history.pop();
    this.#set(this.spans.with(index, { ...span, [edge]: this.#onFrame(clamp(time, low, high)) }));
  }

  undo() {
    this.spans = this.#history.pop() ?? this.spans;
    this.onChange();
  }

  #onFrame(time) {
    return clamp(Number((Math.round(time / this.step) * this.step).toFixed(6)), 0, this.duration);
  }

  #set(spans) {
    this.#history.push(this.spans);
    this.spans = spans;
    this.onChange();
  }
}
