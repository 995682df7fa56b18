// Places a graph's labelled boxes: linked ones near each other, none overlapping.

const STEPS = 260;
const SETTLING_STEPS = 120;
const GAP = 3;
const GOLDEN_ANGLE = 2.39996;

/** Sets x and y on each box, best first. It starts from a spiral, so it is repeatable. */
export function arrange(boxes, links, width, height) {
  boxes.forEach((box, n) => {
    const radius = 0.45 * Math.sqrt((n + 0.5) / boxes.length);
    box.x = width * (0.5 + radius * Math.cos(n * GOLDEN_ANGLE));
    box.y = height * (0.5 + radius * Math.sin(n * GOLDEN_ANGLE));
  });
  const degrees = boxes.map(() => 0);
  for (const end of links.flat()) degrees[end] += 1;
  for (let step = 0; step < STEPS + SETTLING_STEPS; step++) {
    const warmth = Math.max(1 - step / STEPS, 0);
    if (warmth) {
      attract(boxes, links, degrees, warmth);
      repel(boxes, width, height, warmth);
    }
    if (warmth < 0.5) separate(boxes);
    for (const box of boxes) {
      box.x = clamp(box.x, box.width / 2 + 2, width - box.width / 2 - 2);
      box.y = clamp(box.y, box.height / 2 + 2, height - box.height / 2 - 2);
    }
  }
}

function attract(boxes, links, degrees, warmth) {
  for (const [from, to] of links) {
    const [a, b] = [boxes[from], boxes[to]];
    const pull = (0.06 * warmth) / Math.sqrt(degrees[from] * degrees[to]);
    push(a, b, (a.x - b.x) * pull, (a.y - b.y) * pull);
  }
}

// Repulsion that falls with distance, against a pull to the centre, fills an ellipse evenly.
function repel(boxes, width, height, warmth) {
  const strength = (0.036 * warmth) / (boxes.length + 4);
  eachPair(boxes, (a, b) => {
    const [dx, dy] = [(b.x - a.x) / width, (b.y - a.y) / height];
    const force = strength / (dx * dx + dy * dy + 0.001);
    push(a, b, dx * force * width, dy * force * height);
  });
  for (const box of boxes) {
    box.x += (width / 2 - box.x) * 0.12 * warmth;
    box.y += (height / 2 - box.y) * 0.12 * warmth;
  }
}

function separate(boxes) {
  eachPair(boxes, (a, b) => {
    const overlapX = (a.width + b.width) / 2 + GAP - Math.abs(b.x - a.x);
    const overlapY = (a.height + b.height) / 2 + GAP - Math.abs(b.y - a.y);
    if (overlapX <= 0 || overlapY <= 0) return;
    if (overlapX < overlapY) push(a, b, (b.x < a.x ? -overlapX : overlapX) / 2, 0);
    else push(a, b, 0, (b.y < a.y ? -overlapY : overlapY) / 2);
  });
}

function eachPair(boxes, visit) {
  for (let n = 1; n < boxes.length; n++) {
    for (let m = 0; m < n; m++) visit(boxes[m], boxes[n]);
  }
}

function push(a, b, dx, dy) {
  a.x -= dx;
  a.y -= dy;
  b.x += dx;
  b.y += dy;
}

const clamp = (value, low, high) => Math.max(low, Math.min(value, high));
