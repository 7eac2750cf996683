// The controls of `rtl whatif`, and its prediction.
import {barList} from "viewer/charts/bars.js";
import {cssColourOf} from "viewer/colours.js";
import {aside, button, facts, make, showLatest} from "viewer/dom.js";
import {capitalised, commandLine, count, duration, withMicro} from "viewer/format.js";
import * as state from "viewer/state.js";

/** @import {Page} from "viewer/page.js" */

/** Each is an option of `rtl whatif`, and has its name in the URL. */
const SWITCHES = [
  ["graph", "Launch each step as a graph"],
  ["overlap", "Run all communication beside the other work"],
  ["no-straggler", "Let the late rank keep up"],
];
const FIELDS = [
  ["no-wait", "Remove the host's waits that match", "hipDeviceSynchronize"],
  ["bandwidth", "Run collectives at this many GB/s", "300"],
  ["on-gpu", "Run on another GPU", "MI355X"],
];

/**
 * One thing to make faster.
 * @param {string} change "gemm=2"
 */
function speedUp(change) {
  const [, what = "", factor = "2"] = /^(.*)=([^=]*)$/.exec(change) ?? [];
  const name = make("input", {
    name: "what",
    value: what,
    placeholder: "GEMM, host or a name",
    ariaLabel: "What to make faster",
  });
  name.setAttribute("list", "suggestions");
  return make(
    "p",
    {className: "tools"},
    "Make",
    name,
    make("input", {
      name: "factor",
      type: "number",
      min: 0.01,
      step: "any",
      value: factor,
      ariaLabel: "How many times as fast",
    }),
    "times as fast",
  );
}

/** @param {HTMLFormElement} form @returns {Record<string, string>} */
function changesOf(form) {
  const data = new FormData(form),
    factors = data.getAll("factor");
  const faster = data.getAll("what").flatMap((what, at) => (what ? `${what}=${factors[at]}` : []));
  return {
    faster: faster.join("\n"),
    ...Object.fromEntries(
      [...SWITCHES, ...FIELDS].map(([name]) => [name, String(data.get(name) ?? "")]),
    ),
  };
}

/** @param {Page} page @param {Record<string, string>} changes */
function commandFor(page, changes) {
  const [from, to] = state.numbers("scope", 2) ?? [];
  const isSwitch = (/** @type {string} */ name) => SWITCHES.some(([each]) => each === name);
  const options = Object.entries(changes).flatMap(([name, value]) =>
    value
      .split("\n")
      .flatMap(line => (!line ? [] : isSwitch(name) ? `--${name}` : [`--${name}`, line])),
  );
  // Other cases have no command that gives the same figures.
  return (
    page.inputs.length === 1 &&
    page.server?.runs[0].whole &&
    aside(
      "As a command: ",
      make(
        "code",
        {},
        commandLine([
          "rtl",
          "whatif",
          ...page.inputs,
          ...options,
          ...(to ? ["--start", `${from}ns`, "--end", `${to}ns`] : []),
        ]),
      ),
    )
  );
}

/**
 * @param {Page} page
 * @param {import("viewer/book.js").Book} book
 * @param {Record<string, string>} changes
 */
async function predictionView(page, book, changes) {
  const [prediction] = await book.records("prediction"),
    applied = await book.records("changes");
  const bars = [
    ["Measured", prediction.measured_step_ns, "Other"],
    ["Replayed", prediction.replayed_step_ns, "Other"],
    ["Predicted", prediction.predicted_step_ns, "GEMM"],
  ].filter(([, ns]) => ns !== null);
  return [
    ...book.contents.headlines.map(line => make("p", {className: "headline"}, withMicro(line))),
    barList(
      bars.map(([name, value, like]) => ({
        name,
        value,
        text: duration(value),
        colour: cssColourOf(like),
      })),
    ),
    facts(applied.map(({change, count: number, of}) => [change, `${count(number)} ${of}`])),
    ...book.contents.remarks.map(remark => aside(capitalised(remark))),
    commandFor(page, changes),
  ];
}

/** @param {Page} page */
export async function whatIfView(page) {
  const {server} = page;
  if (!server) return [];
  const answer = make("div", {id: "answer", ariaLive: "polite"}),
    show = showLatest(answer);
  const speedUps = make("div", {}, ...state.text("faster").split("\n").map(speedUp));
  const categories = await server.report().then(
    report => report.records("categories"),
    () => [],
  );
  const predict = () => {
    const changes = changesOf(form);
    state.remember(changes);
    show(async () => predictionView(page, await server.predict(changes), changes));
  };
  const form = make(
    "form",
    {
      onchange: predict,
      onsubmit(/** @type {Event} */ event) {
        event.preventDefault();
        predict();
      },
    },
    speedUps,
    make(
      "datalist",
      {id: "suggestions"},
      ...[
        "host",
        "launch",
        "compute",
        "communication",
        "copy",
        ...categories.map(row => row.category).filter(name => !name.includes(" ")),
      ].map(value => make("option", {value})),
    ),
    make(
      "p",
      {},
      button("Add another", () =>
        speedUps.appendChild(speedUp("")).querySelector("input")?.focus(),
      ),
    ),
    ...SWITCHES.map(([name, words]) =>
      make(
        "label",
        {},
        make("input", {type: "checkbox", name, value: "1", checked: Boolean(state.text(name))}),
        words,
      ),
    ),
    ...FIELDS.map(([name, words, example]) =>
      make(
        "label",
        {},
        words,
        make("input", {name, value: state.text(name), placeholder: `such as ${example}`}),
      ),
    ),
    make("button", {className: "main"}, "Predict"),
  );
  predict();
  return [
    make(
      "div",
      {className: "what-if"},
      make("section", {}, make("h2", {}, "Changes"), form),
      make("section", {}, make("h2", {}, "A step's time"), answer),
    ),
  ];
}
