// Builds the page's elements. A string only ever becomes a text node, so nothing in a trace is taken for markup.

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 */
export function find(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`the page has no ${id}`);
  return element;
}

/**
 * @param {string} name A tag, and then any classes, each after a dot.
 * @param {Child[]} children
 */
export function make(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.className = classes.join(" ");
  element.append(...children.flatMap((child) => (child ? [child] : [])));
  return element;
}

/**
 * It acts on the press, since the panel may be built again before the release. The keyboard can reach it too.
 * @param {HTMLElement} element
 * @param {() => void} action
 */
export function link(element, action) {
  element.classList.add("link");
  element.onpointerdown = action;
  element.tabIndex = 0;
  element.onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    event.stopPropagation();
    action();
  };
  element.onclick = (event) => (event.detail === 0 ? action() : undefined);
  return element;
}

/**
 * Gives an element new children. If one of its links had the keyboard, the link in the same place of the same section now has it.
 * @param {HTMLElement} element
 * @param {HTMLElement[]} children
 */
export function refill(element, children) {
  /** @type {(title: string | null | undefined) => HTMLElement[]} */
  const links = (title) => [.../** @type {NodeListOf<HTMLElement>} */ (element.querySelectorAll(".link"))].filter((one) => titleOf(one) === title);
  /** @type {(one: Element) => string | null | undefined} */
  const titleOf = (one) => one.closest("section")?.getAttribute("aria-label");
  const focused = document.activeElement;
  const title = focused && titleOf(focused);
  const at = focused instanceof HTMLElement && focused.matches(":focus-visible") ? links(title).indexOf(focused) : -1;
  element.replaceChildren(...children);
  if (at >= 0) (links(title)[at] ?? links(title).at(-1) ?? links(undefined)[0])?.focus({ preventScroll: true });
}

/** @type {(element: HTMLElement, isOn: boolean) => void} */
export const press = (element, isOn) => element.setAttribute("aria-pressed", String(isOn));

/**
 * @param {string} id
 * @param {string} label
 * @param {() => void} action
 */
export const makeButton = (id, label, action) => Object.assign(make("button", label), { id, onclick: action });

/** @type {(colour: number[]) => string} */
export const css = ([red, green, blue, alpha = 1]) => `rgb(${red * 255} ${green * 255} ${blue * 255} / ${alpha})`;

/** @param {number[]} colour */
export function swatch(colour) {
  const dot = make("span.dot");
  dot.style.background = css(colour);
  return dot;
}

/** @type {(...cells: Child[]) => HTMLElement} */
export const row = (...cells) => make("tr", ...cells.map((cell) => make("td", cell)));

/** @type {(titles: string[], rows: HTMLElement[]) => HTMLElement} */
export const table = (titles, rows) =>
  titles.length ? make("table", make("tr", ...titles.map((title) => make("th", title))), ...rows) : make("table.facts", ...rows);

/**
 * There is none without anything in it.
 * @type {(title: string, ...parts: Child[]) => HTMLElement | null}
 */
export const section = (title, ...parts) => {
  const shown = parts.filter((part) => part instanceof Node && part.hasChildNodes());
  if (!shown.length) return null;
  const element = make("section", make("h2", title), ...shown);
  element.setAttribute("aria-label", title);
  return element;
};

/**
 * Gives a canvas a pixel for each of the screen's, and a cleared context that draws in the page's.
 * @param {HTMLCanvasElement} canvas
 */
export function pen(canvas) {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const context = canvas.getContext("2d");
  if (!context) throw new Error("this browser cannot draw");
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = "11px system-ui, sans-serif";
  return context;
}
