// Keeps a tap or a key that was meant for one control from acting on another.
//
// A control that has just appeared, moved or changed its purpose is marked `data-guarded`. The
// style sheet lets taps on it fall to the background, and keys are stopped here. The document is
// watched for such changes, so the code that draws it need not report them.

const GUARD_MS = 500; // The longest double tap, and about the time it takes to notice a change.
const TOLERANCE_PX = 6;
const CONTROLS = "button, a, summary, label, input, select";

const timers = new WeakMap();
let known = new Map();
let isTouchAtGuarded = false;

export function guard(control) {
  clearTimeout(timers.get(control));
  control.toggleAttribute("data-guarded", true);
  timers.set(control, setTimeout(() => control.removeAttribute("data-guarded"), GUARD_MS));
}

/** For when the page scrolls by itself, which moves every control. */
export function guardAll() {
  known.clear();
  guardChanged();
}

const reachable = () => document.querySelector("dialog[open]") ?? document;

function guardChanged() {
  const shown = [...reachable().querySelectorAll(CONTROLS)].filter((each) => each.offsetWidth);
  const before = known;
  known = new Map(shown.map((control) => [control, describe(control)]));
  for (const [control, now] of known) if (!isSame(before.get(control), now)) guard(control);
}

function describe(control) {
  let [left, top] = [0, 0];
  // The bar stays in view, so its place in the document changes with every scroll.
  for (let node = control; node && node.id !== "bar"; node = node.offsetParent) {
    left += node.offsetLeft;
    top += node.offsetTop;
  }
  const edges = [left, top, left + control.offsetWidth, top + control.offsetHeight];
  return { edges, purpose: `${control.disabled} ${control.dataset.purpose}` };
}

function isSame(before, now) {
  const isNear = (edge, index) => Math.abs(edge - before.edges[index]) <= TOLERANCE_PX;
  return before?.purpose === now.purpose && now.edges.every(isNear);
}

function stop(event) {
  event.preventDefault();
  event.stopPropagation();
}

new MutationObserver(guardChanged).observe(document.body, {
  subtree: true,
  childList: true,
  characterData: true,
  attributeFilter: ["hidden", "open", "disabled", "data-purpose"],
});
addEventListener("resize", guardChanged);

// A browser gives a touch that hits the background to whichever control is within a finger's width.
addEventListener("touchstart", ({ changedTouches: [{ clientX: x, clientY: y }] }) => {
  isTouchAtGuarded = [...document.querySelectorAll("[data-guarded]")].some((control) => {
    const { left, right, top, bottom } = control.getBoundingClientRect();
    return left <= x && x <= right && top <= y && y <= bottom && reachable().contains(control);
  });
}, { passive: true });
addEventListener("pointerdown", () => (isTouchAtGuarded = false), true); // It comes first.
for (const type of ["mousedown", "click"]) {
  addEventListener(type, (event) => isTouchAtGuarded && event.detail > 0 && stop(event), true);
}

// A held Enter repeats, on whatever has the focus by then.
addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && stop(event), true);
addEventListener("click", (event) => {
  const isByKey = event.detail === 0 && event.target === document.activeElement;
  if (isByKey && event.target.matches(":is(button, a)[data-guarded]")) stop(event);
}, true);
// A second tap that falls to the background would select the nearest word.
addEventListener("mousedown", (event) => {
  if (event.detail > 1 && document.querySelector("[data-guarded]")) event.preventDefault();
});
