// Ties the player, the edit, the timeline and the storyboard together.

const ADDED_SECONDS = 3;

const data = JSON.parse(byId("data").textContent);
const { analysis, step } = data;
const { duration } = analysis.source;
const curves = Object.fromEntries(Object.entries(data.curves).map(([name, text]) => [name, text && unpack(text)]));
const video = byId("video");
const edit = new Edit(analysis.summary, duration, step, showEdit);
const timeline = new Timeline(byId("timeline"), analysis, curves, edit, seek);
const storyboard = new Storyboard(data.cards, analysis.events, (time) => {
  seek(time);
  byId("player").scrollIntoView({ behavior: "smooth", block: "nearest" });
});
let playingSpan = -1;
let savedSpans = edit.spans;

function unpack(text) {
  const characters = atob(text);
  const values = new Uint16Array(characters.length / 2);
  for (let n = 0; n < values.length; n++) values[n] = characters.charCodeAt(2 * n) | (characters.charCodeAt(2 * n + 1) << 8);
  return values;
}

function seek(time, { inSummary = false } = {}) {
  if (!inSummary) playSpan(-1);
  showTime(clamp(time, 0, duration));
  if (!video.hidden) video.currentTime = timeline.time;
}

function showTime(time) {
  timeline.follow(time);
  byId("now").textContent = formatTime(time, 2);
  const current = edit.indexAt(time);
  [...byId("spans").children].forEach((row, index) => row.classList.toggle("current", index === current));
}

function showEdit() {
  const rows = byId("spans").children;
  // Rows are reused, so that the keyboard's focus stays where it is.
  while (rows.length > edit.spans.length) byId("spans").lastChild.remove();
  while (rows.length < edit.spans.length) byId("spans").append(spanRow(rows.length));
  edit.spans.forEach((span, index) => {
    for (const edge of ["start", "end"]) rows[index].querySelector(`.${edge}`).value = formatTime(span[edge], 2);
    rows[index].querySelector(".seconds").textContent = `${(span.end - span.start).toFixed(1)} s`;
  });
  byId("length").textContent = `${formatTime(edit.seconds)} · ${Math.round((100 * edit.seconds) / duration)}%`;
  byId("undo").disabled = !edit.canUndo;
  storyboard.markChosen(edit);
  showTime(timeline.time);
}

function spanRow(index) {
  const row = fromTemplate("span-row");
  Object.assign(row.querySelector(".go"), { textContent: index + 1, ariaLabel: `Go to span ${index + 1}` });
  row.querySelector(".go").addEventListener("click", () => seek(edit.spans[index].start + step / 4));
  row.querySelector(".drop").addEventListener("click", () => edit.drop(index));
  for (const edge of ["start", "end"]) {
    row.querySelector(`.${edge}`).addEventListener("change", (event) => {
      const time = parseTime(event.target.value);
      if (Number.isNaN(time)) showEdit();
      else edit.trim(index, edge, time);
    });
  }
  return row;
}

/** Adds the event at the playhead or, where there is none, the next few seconds. */
function addHere() {
  const { time } = timeline;
  const { start, end } = analysis.events.find((event) => holds(event, time)) ?? { start: time, end: time + ADDED_SECONDS };
  edit.add(start, end);
}

function play() {
  if (!video.hidden) video.play().catch(() => playSpan(-1));
}

/** Plays the summary from one of its spans. Any other index ends the summary. */
function playSpan(index) {
  const span = edit.spans[index];
  playingSpan = span ? index : -1;
  byId("play-summary").textContent = span ? "Stop" : "Play summary";
  if (span) seek(span.start + step / 4, { inSummary: true });
  else if (index >= 0) video.pause();
  if (span) play();
}

function followPlayer() {
  const span = edit.spans[playingSpan];
  if (span && !video.seeking && video.currentTime >= span.end - step) playSpan(playingSpan + 1);
  else if (!video.seeking) showTime(Math.min(video.currentTime, duration));
}

function showPlayer(works) {
  video.hidden = byId("play-summary").disabled = !works;
  byId("no-video").hidden = works;
}

function download() {
  const decimals = Object.entries(curves).map(([name, values]) => [name, values && Array.from(values, (value) => value / 1000)]);
  const edited = { ...analysis, summary: edit.spans, curves: { rate: CURVE_RATE, ...Object.fromEntries(decimals) } };
  const href = URL.createObjectURL(new Blob([JSON.stringify(edited)], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: `${analysis.source.name}.edited.json` }).click();
  savedSpans = edit.spans;
  byId("next-step").hidden = false;
}

function switchTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
  timeline.draw();
}

const buttons = {
  "play-summary": () => playSpan(playingSpan < 0 ? 0 : edit.spans.length),
  "zoom-in": () => timeline.zoom(2),
  "zoom-out": () => timeline.zoom(1 / 2),
  "zoom-all": () => timeline.zoom(0),
  add: addHere,
  undo: () => edit.undo(),
  theme: switchTheme,
  download,
};
const keys = {
  " ": () => (video.paused ? play() : video.pause()),
  arrowleft: () => seek(timeline.time - 1),
  arrowright: () => seek(timeline.time + 1),
  ",": () => seek(timeline.time - step),
  ".": () => seek(timeline.time + step),
  "+": buttons["zoom-in"],
  "=": buttons["zoom-in"],
  "-": buttons["zoom-out"],
  a: addHere,
  i: () => edit.trim(edit.indexNear(timeline.time), "start", timeline.time),
  o: () => edit.trim(edit.indexNear(timeline.time), "end", timeline.time),
  delete: () => edit.drop(edit.indexAt(timeline.time)),
  backspace: () => keys.delete(),
  z: buttons.undo,
  s: () => byId("play-summary").click(),
};

for (const [id, action] of Object.entries(buttons)) byId(id).addEventListener("click", action);
addEventListener("keydown", (event) => {
  const action = keys[event.key.toLowerCase()];
  const isTaken = event.target.matches(event.key === " " ? "input, select, video, button" : "input, select, video");
  if (!action || isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
});
addEventListener("beforeunload", (event) => edit.spans !== savedSpans && event.preventDefault());
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => timeline.draw());

video.addEventListener("error", () => showPlayer(false));
// A browser that knows only the sound's format reports no error, and no picture.
video.addEventListener("loadedmetadata", () => showPlayer(video.videoWidth > 0));
video.addEventListener("timeupdate", followPlayer);
video.addEventListener("play", function eachFrame() {
  followPlayer();
  if (!video.paused) requestAnimationFrame(eachFrame);
});
byId("video-file").addEventListener("change", ({ target }) => {
  if (target.files.length) video.src = URL.createObjectURL(target.files[0]);
});
video.src = data.videoUrl;

const counts = ["events", "scenes", "shots"].map((name) => `${analysis[name].length} ${analysis[name].length === 1 ? name.slice(0, -1) : name}`);
const { width, height, damage } = analysis.source;
byId("facts").textContent = [formatTime(duration), `${width} × ${height}`, ...counts, ...damage].join(" · ");
showEdit();
