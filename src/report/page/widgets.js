// The page's sections, controls and tables. Text enters the page only through `text`, never as markup.

const SECTIONS = [];

// `draw(parent)` is called if `applies()`.
const section = (title, applies, draw) => SECTIONS.push({ title, applies, draw });

const paragraph = (parent, text, kind = null) => parent.append("p").attr("class", kind).text(text);
const button = (parent, text, act) => parent.append("button").attr("type", "button").text(text).on("click", act);
const toolbar = (parent) => parent.append("div").attr("class", "controls");

function labelled(parent, text, tag) {
  const label = parent.append("label");
  label.append("span").text(text);
  return label.append(tag);
}

// Calls `choose` with the first item now, and with each that the reader picks.
function chooser(parent, text, items, name, choose) {
  if (items.length > 1) {
    const select = labelled(parent, text, "select").on("change", () => choose(items[select.property("selectedIndex")]));
    select
      .selectAll("option")
      .data(items)
      .join("option")
      .text((item) => name(item));
  }
  choose(items[0]);
}

function toggle(parent, text, checked, change) {
  const box = labelled(parent, text, "input").attr("type", "checkbox").property("checked", checked);
  box.on("change", () => change(box.property("checked")));
}

// `lines(datum, [x, y])` gives the tooltip's heading and rows.
function onHover(selection, lines) {
  const tooltip = d3.select("#tooltip");
  selection
    .on("mouseleave.tip", () => tooltip.attr("hidden", ""))
    .on("mousemove.tip", function (datum) {
      tooltip
        .attr("hidden", null)
        .selectAll("div")
        .data(lines(datum, d3.mouse(this)))
        .join("div")
        .text((line) => line);
      const { clientX: x, clientY: y } = d3.event;
      const { offsetWidth: width, offsetHeight: height } = tooltip.node();
      tooltip
        .style("left", `${x + width + 30 > innerWidth ? Math.max(0, x - width - 14) : x + 14}px`)
        .style("top", `${Math.max(0, Math.min(y + 14, innerHeight - height - 4))}px`);
    });
}

const NAME_COLUMNS = new Set([
  "gene",
  "node",
  "taxon",
  "run",
  "taxon1",
  "taxon2",
  "first",
  "second",
  "seed",
  "message",
  "setting",
  "default",
]);
const FIRST_ROWS = 15;

function cellText(column, cell) {
  const value = number(cell);
  if (!Number.isFinite(value)) return cell === "" ? "" : shown(value);
  if (column.endsWith("r_hat")) return value.toFixed(3);
  if (/^(site|reference_position)$/.test(column)) return cell;
  return /(lnL|AICc?|BIC|statistic|elpd|elpd_diff)$/.test(column) ? value.toFixed(2).replace("-", "−") : shown(value);
}

// A table that sorts by a click on a heading. A long one shows its first rows, and can be searched.
function dataTable(parent, id, { columns, rows }, firstRows = FIRST_ROWS) {
  const isNumber = (cell) => cell === "NA" || cell === "" || !Number.isNaN(number(cell));
  const numeric = columns.map((column, at) => !NAME_COLUMNS.has(column) && rows.every((row) => isNumber(row[at])));
  const holder = parent.append("div").attr("class", "table").attr("id", id);
  const grid = holder.append("div").attr("class", "scroll").append("table");
  const headings = grid.append("thead").append("tr").selectAll("th").data(columns).join("th");
  const body = grid.append("tbody");
  let [sorted, limit, sought] = [rows, firstRows, ""];

  const below = rows.length > firstRows ? holder.append("div").attr("class", "more") : d3.select(null);
  const count = below.append("span");
  const controls = toolbar(below);
  const more = button(controls, "Show more", () => fill((limit *= 10)));
  const search = labelled(controls, "Find", "input").attr("type", "search");
  search.on("input", () => fill((sought = search.property("value").toLowerCase())));

  function fill() {
    const named = (row) => row.some((cell, at) => (at === 0 || !numeric[at]) && cell.toLowerCase().includes(sought));
    const found = sought ? sorted.filter(named) : sorted;
    const absent = (cell, at) => cell === "NA" && /^(message|seed|converged)$/.test(columns[at]);
    body
      .selectAll("tr")
      .data(found.slice(0, limit))
      .join("tr")
      .selectAll("td")
      .data((row) => row)
      .join("td")
      .classed("number", (_, at) => numeric[at])
      .attr("title", (cell, at) => (numeric[at] ? cell : null))
      .text((cell, at) => (numeric[at] ? cellText(columns[at], cell) : absent(cell, at) ? "" : cell));
    count.text(`${shown(Math.min(limit, found.length))} of ${counted(found.length, "row")}`);
    more.attr("hidden", limit < found.length ? null : "");
  }

  function sortBy(at) {
    const sign = headings.nodes()[at].getAttribute("aria-sort") === "ascending" ? -1 : 1;
    headings.attr("aria-sort", (_, other) => (other !== at ? null : sign > 0 ? "ascending" : "descending"));
    const compareText = new Intl.Collator("en", { numeric: true }).compare;
    const keyed = rows.map((row) => [numeric[at] ? number(row[at]) : row[at], row]);
    // Missing numbers come last either way.
    keyed.sort(([a], [b]) =>
      numeric[at] ? Number.isNaN(a) - Number.isNaN(b) || sign * (a - b) : sign * compareText(a, b),
    );
    sorted = keyed.map(([, row]) => row);
    fill();
  }

  const heading = (column, at) => (at > 0 && /_q(2|97)\.5$/.test(column) ? column.replace(/.*_q/, "q") : column);
  headings
    .classed("number", (_, at) => numeric[at])
    .attr("title", (column) => meaning(column) ?? column)
    .append("button")
    .attr("type", "button")
    .text(heading)
    .on("click", (_, at) => sortBy(at));
  fill();
}

// A table that is built when the reader opens it.
function foldedTable(parent, title, id, data) {
  const fold = parent.append("details").attr("class", "folded");
  fold.append("summary").text(title);
  fold.on("toggle", () => dataTable(fold.on("toggle", null), id, data));
}

// Paper cannot scroll. For it, a wide table is copied into blocks of columns, each of which starts with the first.
addEventListener("beforeprint", () => {
  for (const grid of document.querySelectorAll(".scroll > table")) {
    const widths = [...grid.rows[0].cells].map((cell) => cell.offsetWidth);
    const blocks = [[0]];
    for (const column of d3.range(1, widths.length)) {
      const last = blocks.at(-1);
      if (last.length > 1 && d3.sum([...last, column], (one) => widths[one]) > WIDTH + 1) blocks.push([0]);
      blocks.at(-1).push(column);
    }
    if (blocks.length === 1) continue;
    grid.classList.add("too-wide");
    for (const block of blocks) {
      const copy = Object.assign(grid.cloneNode(true), { className: "block" });
      for (const row of copy.rows) row.replaceChildren(...block.map((column) => row.cells[column]));
      grid.parentNode.append(copy);
    }
  }
});
addEventListener("afterprint", () => {
  d3.selectAll("table.block").remove();
  d3.selectAll(".too-wide").classed("too-wide", false);
});

addEventListener("DOMContentLoaded", () => {
  const title = table("genes")
    ? counted(table("genes").rows.length, "gene")
    : analyses()
        .map((prefix) => table(`${prefix}analysis`).get("name"))
        .join(" versus ");
  const models = analyses().flatMap((prefix) => table(`${prefix}analysis`).all("model"));
  const size = fact("taxa") ? ` · ${shown(+fact("taxa"))} taxa · ${counted(+fact("sites"), fact("alphabet") ?? "codon")}` : "";
  document.title = `${title} · CodonBayes`;
  const header = d3.select("header");
  header.append("h1").text(title);
  paragraph(header, `CodonBayes · ${models.join(", ")}${size}`, "quiet");
  const links = header.append("nav");
  for (const { title: heading, applies, draw } of SECTIONS) {
    if (!applies()) continue;
    const id = heading.toLowerCase().replaceAll(" ", "-");
    links.append("a").attr("href", `#${id}`).text(heading);
    const parent = d3.select("main").append("section").attr("id", id);
    parent.append("h2").text(heading);
    try {
      draw(parent);
    } catch (error) {
      paragraph(
        parent,
        `This section could not be drawn (${error}). Its results are in the folder's tables.`,
        "warning",
      );
      console.error(error);
    }
  }
});
