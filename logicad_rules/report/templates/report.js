// Finds rejects and shows them a page at a time, which keeps thousands of them quick. All that are found print.
const PAGE = 50;
const [search, cause, previous, next, place, printed, zoom] =
  ["search", "cause", "previous", "next", "place", "printed", "zoom"].map((id) => document.getElementById(id));
const rejects = [...document.querySelectorAll("article")].map((element) => ({
  element, text: element.textContent.toLowerCase(), causes: element.dataset.causes.split(" "),
}));
let first = 0;

function show(from) {
  const words = search.value.toLowerCase().split(/\s+/);
  const found = rejects.filter(({ text, causes }) =>
    (!cause.value || causes.includes(cause.value)) && words.every((word) => text.includes(word)));
  const page = new Set(found.slice(from, from + PAGE));
  const matching = new Set(found);
  for (const reject of rejects) {
    reject.element.hidden = !matching.has(reject);
    reject.element.classList.toggle("off-page", !page.has(reject));
  }
  first = from;
  previous.disabled = from === 0;
  next.disabled = from + PAGE >= found.length;
  const [start, end, all] = [from + 1, from + page.size, found.length].map((n) => n.toLocaleString("en"));
  place.textContent = found.length ? `${start} to ${end} of ${all}` : "none found";
  const filters = [cause.value.replace("rule:", ""), search.value.trim()].filter(Boolean).join(" and ");
  printed.textContent = filters && `Only the ${all} of ${rejects.length.toLocaleString("en")} that match: ${filters}`;
}

function turnTo(from) {
  show(from);
  document.getElementById("rejects").scrollIntoView();
}

search.oninput = cause.onchange = () => show(0);
previous.onclick = () => turnTo(first - PAGE);
next.onclick = () => turnTo(first + PAGE);
zoom.onclick = () => zoom.close();
for (const button of document.querySelectorAll("td button")) {
  button.onclick = () => {
    cause.value = button.value;
    search.value = "";
    turnTo(0);
  };
}
for (const button of document.querySelectorAll("article button")) {
  button.onclick = () => {
    zoom.replaceChildren(button.firstElementChild.cloneNode());
    zoom.showModal();
  };
}
show(0);
