// A slider for each tuning number of each kind of agent in the fight.

/** @import { Connection, Slider } from "./live.js" */
import { find, make, section } from "./dom.js";

/** A slider goes from zero to this many times the number that is written. */
const REACH = 3;

/**
 * @param {Connection} connection
 * @param {Slider} slider
 */
function sliderRow(connection, { agent, number, written, value }) {
  const most = Math.abs(written) <= 1 && !Number.isInteger(written) ? 1 : Math.max(Math.abs(written), 1) * REACH;
  const step = 10 ** Math.floor(Math.log10(most / 30));
  const range = Object.assign(make("input"), { type: "range", min: written < 0 ? -most : 0, max: most, step, value });
  const box = Object.assign(make("input"), { type: "number", step: "any", value, ariaLabel: `${agent} ${number}` });
  const row = make("label", number, range, box);
  row.title = `The file has ${written}`;
  row.classList.toggle("changed", value !== written);
  for (const [input, other] of [[range, box], [box, range]]) {
    input.addEventListener(input === range ? "input" : "change", () => {
      if (String(input.value) === "") return;
      other.value = input.value;
      row.classList.toggle("changed", Number(input.value) !== written);
      connection.send({ type: "tune", agent, number, value: Number(input.value) });
    });
  }
  return row;
}

export class Tuning {
  element = find("tuning", HTMLElement);
  /** The sliders that it was last built for. */
  #built = "";

  /**
   * Builds the sliders again, if they have changed in a way that this tab did not ask for.
   * @param {Connection} connection
   */
  show(connection) {
    const { sliders } = connection.status;
    const isHandled = this.element.matches(":hover, :focus-within");
    const layout = JSON.stringify(sliders.map(({ agent, number, written }) => [agent, number, written]));
    const built = layout + JSON.stringify(sliders);
    if (built === this.#built || (isHandled && this.#built.startsWith(layout))) return;
    this.#built = built;
    const parts = [...new Set(sliders.map(({ agent }) => agent))].flatMap((agent) => {
      const part = section(agent, ...sliders.filter((slider) => slider.agent === agent).map((slider) => sliderRow(connection, slider)));
      part?.firstElementChild?.append(Object.assign(make("button", "Write to file"), { onclick: () => connection.send({ type: "write", agent }) }));
      return part ?? [];
    });
    this.element.replaceChildren(...(parts.length ? parts : [make("p.dim", "Nobody here has any tuning numbers.")]));
  }
}
