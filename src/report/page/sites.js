// Values along the gene: a track for each column, over one axis of sites that zooms.

const TRACK = { gap: 18, left: 70, right: WIDTH - 20 };
const MOST_SITES_APART = 400; // More get a running mean.
const siteEvents = d3.dispatch("zoom");

const isShare = (column) => /^p_|_score$/.test(column);

function siteName(sites, row) {
  const cell = (column) => sites.rows[row][sites.columns.indexOf(column)];
  const position = cell("reference_position");
  return `Site ${row + 1}${position ? ` (${cell("reference_residue")}${position})` : ""}`;
}

function trackColumns(sites) {
  const plotted = (column) =>
    (TERMS.has(column) || sites.withIntervals().includes(column)) &&
    !/synonymous$/.test(column) &&
    !(column.endsWith("_neb") && sites.has(column.slice(0, -4)));
  const isEvidence = (column) => isShare(column) || column.startsWith("q_");
  return sites.columns.filter(plotted).sort((a, b) => isEvidence(a) - isEvidence(b));
}

// The scale, its ticks, and the value that means no effect.
function trackScale(column, estimates, range) {
  const values = estimates.flatMap(({ mean, low, high }) => [mean, low, high]).filter(Number.isFinite);
  if (isShare(column)) return { y: d3.scaleLinear([0, 1], range), ticks: [0, 0.5, 1] };
  if (column.startsWith("q_")) {
    const least = Math.floor(Math.log10(Math.max(1e-300, Math.min(0.01, d3.min(values)))));
    return {
      y: d3.scaleLog([1, 10 ** least], range).clamp(true),
      ticks: d3
        .ticks(least, 0, 2)
        .filter(Number.isInteger)
        .map((power) => 10 ** power),
    };
  }
  if (column.endsWith("r_hat")) {
    const neutral = number(table("verdict").get("max_profile_r_hat"));
    return { y: scaleOver([...values, 1, neutral], range), neutral };
  }
  const neutral = /^omega(_star|_neb)?$/.test(column) ? 1 : column === "omega_A" ? 0 : undefined;
  const y = scaleOver([...values, 0, neutral], range);
  const [least, most] = y.domain();
  if (least < 0 || most <= 5) return { y, neutral };
  // A few large values would flatten the rest.
  const ticks = most > 100 ? [0, 1, 10, 100, 1000, 10000] : [0, 1, 2, 5, 10, 20, 50, 100];
  return { y: d3.scaleSymlog(y.domain(), range), ticks: ticks.filter((tick) => tick <= most), neutral };
}

function drawTrack(svg, x, [bottom, top], column, view, called) {
  const { y, ticks, neutral } = trackScale(column, view, [bottom, top]);
  const step = x(1) - x(0);
  const dense = view.length > MOST_SITES_APART;
  const track = svg.append("g").attr("data-column", column);
  leftAxis(track, y, TRACK.left, term(column), ticks);
  stroke(track, segment(TRACK.left, bottom, TRACK.right, bottom), RULE);
  for (const isCalled of [false, true]) {
    const own = view.filter(({ site }) => called.has(site) === isCalled);
    const colour = isCalled ? COLOUR.red : COLOUR.blue;
    const width = Math.min(8, Math.max(step * 0.65, isCalled || isShare(column) ? 1 : Math.min(1, step)));
    const bars = own.map(({ site, mean, low, high }) =>
      isShare(column) ? segment(x(site), y(0), x(site), y(mean)) : segment(x(site), y(low), x(site), y(high)),
    );
    stroke(track, bars.join(""), colour, width)
      .attr("opacity", isShare(column) ? 1 : 0.28)
      .attr("class", "bars");
    if (isShare(column)) continue;
    dots(
      track,
      own.map(({ site, mean }) => [x(site), y(mean)]),
      colour,
      isCalled ? 5 : dense ? 1.6 : Math.min(6, Math.max(3, step * 0.7)),
    ).attr("class", "means");
  }
  if (neutral !== undefined) guide(track, TRACK.left, y(neutral), TRACK.right, y(neutral));
  if (dense && /^omega/.test(column)) {
    const reach = runningReach(view.length);
    const around = (place) => d3.mean(view.slice(Math.max(0, place - reach), place + reach + 1), ({ mean }) => mean);
    stroke(track, polyline(view.map(({ site }, place) => [x(site), y(around(place))])), COLOUR.black, 1.3);
  }
}

const runningReach = (sites) => 5 * Math.ceil(sites / 1000);

// `called` holds sites, from 1.
function siteFigure(parent, id, sites, called = new Set(), onZoom = () => {}) {
  const columns = trackColumns(sites);
  const count = sites.rows.length;
  const estimates = columns.map((column) => sites.estimates(column).map((one, row) => ({ ...one, site: row + 1 })));
  const changes = ["synonymous", "nonsynonymous"]
    .filter((column) => sites.has(column))
    .map((column) => [column, sites.numbers(column)]);
  const { controls, blank } = figure(parent, id);
  const bounds = ["Sites", "to"].map((text) =>
    labelled(controls, text, "input")
      .attr("type", "number")
      .attr("min", 1)
      .attr("max", count)
      .on("change", () => zoom(...bounds.map((bound) => Math.round(bound.property("value"))))),
  );
  button(controls, "Whole gene", () => zoom(1, count));
  controls.append("span").attr("class", "quiet").text("Drag across the figure to zoom.");

  function zoom(from, to) {
    draw(...d3.extent([from, to], (site) => Math.max(1, Math.min(count, site))));
    onZoom(+bounds[0].property("value"));
  }

  function draw(from, to) {
    bounds.forEach((bound, end) => bound.property("value", end ? to : from));
    const top = called.size > 0 ? 44 : 12;
    const pitch = (columns.length === 1 ? 190 : 120) + TRACK.gap;
    const bottom = top + columns.length * pitch - TRACK.gap;
    const smoothed = to - from >= MOST_SITES_APART && columns.some((column) => /^omega/.test(column));
    const svg = blank(
      bottom + 44,
      [
        ...columns
          .filter(meaning)
          .map((column) => `${term(column)}: ${meaning(column)}.`)
          .map((text) => (sites.has("omega_star") ? text.replace("that ω is", "that ω* is") : text)),
        columns.some((column) => column.startsWith("p_divergent"))
          ? "ω is that on the first class of marked branches."
          : "",
        sites.withIntervals().length > 0 ? "Points are posterior means, and pale bars 95% credible intervals." : "",
        smoothed ? `The black line is the mean of ${2 * runningReach(to - from + 1) + 1} neighbouring sites.` : "",
      ]
        .filter(Boolean)
        .join(" "),
    );
    const x = d3.scaleLinear([from - 0.5, to + 0.5], [TRACK.left + 4, TRACK.right]);
    columns.forEach((column, place) => {
      const range = [top + (place + 1) * pitch - TRACK.gap, top + place * pitch];
      drawTrack(svg, x, range, column, estimates[place].slice(from - 1, to), called);
    });
    bottomAxis(svg, x, bottom, "site of the alignment", wholeTicks(x, 10));
    if (called.size > 0)
      legend(svg, TRACK.left, 10, [
        ["called as positively selected", COLOUR.red],
        ["other sites", COLOUR.blue],
      ]);
    let free = 0;
    for (const site of [...called].filter((one) => one >= from && one <= to).sort(d3.ascending)) {
      const half = widest([`${site}`]) / 2;
      if (x(site) - half < free) continue;
      label(svg, x(site), 32, site, "middle").attr("fill", COLOUR.red).attr("font-size", 10);
      free = x(site) + half;
    }

    const siteAt = (place) => Math.max(from, nearest(x, place, to));
    const brush = d3
      .brushX()
      .extent([
        [TRACK.left, top],
        [TRACK.right, bottom],
      ])
      .on("end", () => {
        if (d3.event.selection) zoom(...d3.event.selection.map(siteAt));
      });
    svg
      .append("g")
      .attr("class", "interactive")
      .call(brush)
      .call(onHover, (_, [left]) => {
        const row = siteAt(left) - 1;
        return [
          siteName(sites, row) + (called.has(row + 1) ? ": called" : ""),
          ...columns.map((column, place) => `${term(column)}: ${withInterval(estimates[place][row])}`),
          ...changes.map(([column, values]) => `${column} substitutions: ${shown(values[row])}`),
        ];
      });
  }
  draw(1, count);
}

function drawSites(parent, prefix, calls) {
  const list = calls ? table(`${prefix}positive_sites`) : undefined;
  siteFigure(parent, "sites-figure", table(`${prefix}sites`), new Set(list?.numbers("site")), (from) =>
    siteEvents.call("zoom", null, from),
  );
  for (const [title, id, found] of [
    ["Sites called as positively selected", "called-table", list],
    ["Sites called as divergent", "divergent-table", table(`${prefix}divergent_sites`)],
  ]) {
    if (!(found?.rows.length > 0)) continue;
    parent.append("h3").text(title);
    const kept = found.columns.filter((column) => !/synonymous_q|_neb$/.test(column));
    dataTable(parent, id, new Table(kept, d3.transpose(kept.map((column) => found.texts(column)))));
  }
  foldedTable(parent, "All sites", "site-table", table(`${prefix}sites`));
}

const hasTracks = (prefix) => table(`${prefix}sites`) && trackColumns(table(`${prefix}sites`)).length > 0;

section(
  "Along the gene",
  () => hasTracks(""),
  (parent) => drawSites(parent, "", true),
);

// The models that call sites come first, and then those that could have.
const modelsWithSites = () => {
  const order = (model) =>
    callsSites(model) && table(`${model}/positive_sites`).rows.length > 0
      ? 0
      : table(`${model}/positive_sites`)
        ? 1
        : 2;
  return fittedModels()
    .filter((model) => hasTracks(`${model}/`))
    .sort((a, b) => order(a) - order(b));
};

section(
  "Along the gene",
  () => table("fits") && modelsWithSites().length > 0,
  (parent) => {
    const controls = toolbar(parent);
    const holder = parent.append("div");
    chooser(
      controls,
      "Model",
      modelsWithSites(),
      (model) => model,
      (model) => {
        paragraph(holder.text(""), sitesInWords(model) || `Under ${model}.`);
        drawSites(holder, `${model}/`, callsSites(model));
      },
    );
  },
);
