// The key frames, with their labels and a filter.

const byId = (id) => document.getElementById(id);
const fromTemplate = (id) => byId(id).content.firstElementChild.cloneNode(true);

class Storyboard {
  constructor(cards, events, onSeek) {
    this.cards = cards.map(({ time, picture, gaze, event }) => {
      const element = fromTemplate("card");
      const labels = events[event]?.labels.map((label) => label.name) ?? [];
      element.querySelector(".picture").src = picture;
      element.querySelector(".gaze").src = gaze;
      element.querySelector(".time").textContent = formatTime(time);
      element.querySelector(".labels").textContent = labels.join(", ");
      element.querySelector("q").textContent = events[event]?.quote ?? "";
      element.addEventListener("click", () => onSeek(time));
      return { element, time, labels };
    });
    byId("cards").append(...this.cards.map((card) => card.element));
    const names = [...new Set(this.cards.flatMap((card) => card.labels))].sort();
    byId("filter").append(...names.map((name) => new Option(name, name)));
    byId("filter").addEventListener("change", (event) => this.filter(event.target.value));
    this.filter("");
  }

  filter(label) {
    for (const card of this.cards) card.element.hidden = Boolean(label) && !card.labels.includes(label);
    byId("card-count").textContent = this.cards.filter((card) => !card.element.hidden).length;
  }

  markChosen(edit) {
    for (const card of this.cards) card.element.classList.toggle("chosen", edit.indexAt(card.time) >= 0);
  }
}
