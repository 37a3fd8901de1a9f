// A rule file in colour, with each mistake underlined in its place.
import { element, prose } from "./dom.js";

const TOKEN = /(?<comment>#.*)|(?<string>"(?:\\"|[^"])*"?)|(?<number>\d+(?:\.\d+)?)|[\p{L}_][\p{L}\p{N}_]*|./gu;

function paintLine(line, problems, keywords) {
  // The service counts characters, and JavaScript counts some of them twice.
  const offset = (characters) => [...line].slice(0, characters).join("").length;
  const wrong = problems.map(({ column, length }) => [offset(column - 1), offset(column - 1 + Math.max(1, length))]);
  const pieces = [...line.matchAll(TOKEN)].map(({ 0: word, index, groups }) => {
    const className = Object.keys(groups).find((name) => groups[name])
      ?? (keywords.includes(word.toLowerCase()) ? "keyword" : "");
    if (wrong.some(([start, end]) => index < end && start < index + word.length)) return element("mark", {}, word);
    return className ? element("span", { className }, word) : word;
  });
  const messages = problems.map(({ message }) => element("em", {}, prose(message)));
  return element("div", { className: problems.length ? "wrong" : "" }, ...pieces, ...messages);
}

// Only the lines that differ are painted again, which keeps typing quick in a long file.
export function paint(parent, text, problems, keywords) {
  const lines = text.split("\n");
  lines.forEach((line, index) => {
    const own = problems.filter((problem) => problem.line === index + 1);
    const [key, shown] = [JSON.stringify([line, own, keywords.length]), parent.children[index]];
    if (shown?.key === key) return;
    const painted = Object.assign(paintLine(line, own, keywords), { key });
    if (shown) shown.replaceWith(painted);
    else parent.append(painted);
  });
  while (parent.children.length > lines.length) parent.lastChild.remove();
}
