// What all figures share. They are styled by attributes alone, so that a saved file looks as it does on the page.

const WIDTH = 940;
const FONT = { size: 12, family: "Helvetica, Arial, 'Liberation Sans', sans-serif" };
const RULE = "#d9d9d9";

function download(blob, name) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

function svgFile(svg) {
  const copy = svg.cloneNode(true);
  for (const part of copy.querySelectorAll(".interactive")) part.remove();
  return new Blob([new XMLSerializer().serializeToString(copy)], { type: "image/svg+xml" });
}

async function pngFile(svg) {
  const { width, height } = svg.viewBox.baseVal;
  const scale = Math.min(3, 16000 / height); // Browsers refuse a taller canvas.
  const image = Object.assign(new Image(), { src: URL.createObjectURL(svgFile(svg)) });
  await image.decode();
  const canvas = Object.assign(document.createElement("canvas"), { width: width * scale, height: height * scale });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

// `blank(height, caption)` clears the drawing and returns it.
function figure(parent, id) {
  const holder = parent.append("figure").attr("id", id);
  const bar = toolbar(holder);
  const controls = toolbar(bar);
  const svg = holder
    .append("svg")
    .attr("role", "img")
    .attr("width", WIDTH)
    .attr("fill", COLOUR.black)
    .attr("font-family", FONT.family)
    .attr("font-size", FONT.size);
  const legend = holder.append("figcaption");
  const saving = toolbar(bar);
  button(saving, "Save SVG", () => download(svgFile(svg.node()), `${id}.svg`));
  button(saving, "Save PNG", async () => download(await pngFile(svg.node()), `${id}.png`));
  const blank = (height, caption) => {
    legend.text(caption);
    svg.text("").attr("height", height).attr("viewBox", `0 0 ${WIDTH} ${height}`).attr("aria-label", caption);
    box(svg, 0, 0, WIDTH, height, "white");
    return svg;
  };
  return { controls, blank };
}

const box = (svg, x, y, width, height, fill) =>
  svg.append("rect").attr("x", x).attr("y", y).attr("width", width).attr("height", height).attr("fill", fill);
const label = (svg, x, y, text, anchor = "start") =>
  svg.append("text").attr("x", x).attr("y", y).attr("dy", "0.35em").attr("text-anchor", anchor).text(text);
const stroke = (svg, path, colour, width = 1) =>
  svg.append("path").attr("d", path).attr("fill", "none").attr("stroke", colour).attr("stroke-width", width);
const dot = (svg, x, y, radius, fill) =>
  svg.append("circle").attr("cx", x).attr("cy", y).attr("r", radius).attr("fill", fill);
const hoverArea = (svg, x, y, width, height, lines) =>
  box(svg, x, y, width, height, "transparent").attr("class", "interactive").call(onHover, lines);

// Path data. Thousands of marks are quick to draw as one path.
const at = (x, y) => `${+x.toFixed(2)},${+y.toFixed(2)}`;
const segment = (x1, y1, x2, y2) => (Number.isFinite(x1 + y1 + x2 + y2) ? `M${at(x1, y1)}L${at(x2, y2)}` : "");
const polyline = (points) => d3.line().defined(([x, y]) => Number.isFinite(x + y))(points);
const dots = (svg, points, colour, size) =>
  stroke(svg, points.map(([x, y]) => segment(x, y, x + 0.01, y)).join(""), colour, size).attr(
    "stroke-linecap",
    "round",
  );

const ruler = document.createElement("canvas").getContext("2d");
const measured = (text) => Object.assign(ruler, { font: `${FONT.size}px ${FONT.family}` }).measureText(text);
const widest = (texts) => d3.max(texts, (text) => measured(text).width) ?? 0;

function shortened(text, width) {
  const share = width / measured(text).width;
  return share >= 1 ? text : `${[...text].slice(0, Math.floor(share * [...text].length) - 2).join("")}…`;
}

const tickText = (value) =>
  d3
    .format(value !== 0 && Math.abs(value) < 1e-4 ? "~e" : ",.8~r")(value)
    .replace(/^-/, "−");

function drawAxis(svg, axis, x, y) {
  svg
    .append("g")
    .attr("transform", `translate(${x},${y})`)
    .call(axis.tickSizeOuter(0).tickFormat(tickText))
    .attr("font-family", null)
    .attr("font-size", FONT.size - 1)
    .attr("color", "#444444");
}

function bottomAxis(svg, scale, y, title, ticks = scale.ticks(8)) {
  drawAxis(svg, d3.axisBottom(scale).tickValues(ticks), 0, y);
  if (title) label(svg, d3.mean(scale.range()), y + 31, title, "middle");
}

function leftAxis(svg, scale, x, title, ticks = scale.ticks(4)) {
  drawAxis(svg, d3.axisLeft(scale).tickValues(ticks), x, 0);
  const isSymbol = title.length <= 2;
  label(svg, 0, 0, title, "middle")
    .attr("font-size", isSymbol ? 17 : null)
    .attr("transform", `translate(${x - 52},${d3.mean(scale.range())})rotate(${isSymbol ? 0 : -90})`);
}

const wholeTicks = (scale, count) => scale.ticks(count).filter(Number.isInteger);
const guide = (svg, x1, y1, x2, y2) => stroke(svg, segment(x1, y1, x2, y2), "#555555").attr("stroke-dasharray", "4 3");

// A linear scale that holds the finite values.
function scaleOver(values, range) {
  const [low = 0, high = 1] = d3.extent(values.filter(Number.isFinite));
  const margin = low === high ? Math.abs(low) / 10 || 1 : 0;
  return d3.scaleLinear([low - margin, high + margin], range).nice();
}

// A row of [text, colour].
function legend(svg, x, y, entries) {
  for (const [text, colour] of entries) {
    box(svg, x, y - 5, 10, 10, colour);
    label(svg, x + 14, y, text);
    x += 30 + widest([text]);
  }
}

// From dark blue through green to gold: its lightness rises throughout, so it also reads in grey.
const ramp = d3.piecewise(d3.interpolateLab, ["#35115e", "#33608d", "#1f9a8a", "#6cc556", "#eccd1c"]);

// The whole number from 1 to `count` that is nearest to a place on the scale.
const nearest = (scale, place, count) => Math.max(1, Math.min(count, Math.round(scale.invert(place))));
