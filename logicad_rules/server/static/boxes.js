// Boxes are plain values. One is known by its place, as changes to the text renumber them.
const placeOf = ({ photo, corners }) => JSON.stringify([photo, corners]);

export const area = ({ corners: [left, top, right, bottom] }) => (right - left) * (bottom - top);
export const holds = ({ corners: [left, top, right, bottom] }, [x, y]) => left <= x && x <= right && top <= y && y <= bottom;
export const middle = ({ corners: [left, top, right, bottom] }) => [(left + right) / 2, (top + bottom) / 2];

// The box in the place of `like`. Of several, the most similar.
export function find(boxes, like) {
  const similarity = (box) => 2 * (box.role === like.role) + (box.name === like.name);
  return boxes.filter((box) => like && placeOf(box) === placeOf(like)).sort((one, other) => similarity(other) - similarity(one))[0];
}

// What the service will make of a wish: `box` takes the place of `old`, and either may be missing.
export function after(boxes, { old, box }) {
  const replaced = find(boxes, old);
  return [...boxes.filter((each) => each !== replaced), box].filter(Boolean);
}
