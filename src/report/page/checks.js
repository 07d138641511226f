// Posterior predictive checks: the alignment among those that the fitted model makes.

const LINEAGES_DIFFER =
  "The model has one pattern of mutation and one set of preferences for the whole tree. Lineages that differ in " +
  "them, for instance through GC-biased gene conversion, can bias what is inferred about single branches.";
// Each check's title, its subject, and what it means if the data are lower or higher than the replicates.
const CHECKS = new Map([
  [
    "diversity",
    [
      "Amino acids per site",
      "the number of amino acids at a site",
      "Sites tolerate fewer amino acids than the model expects, as is usual if it gives them no preferences.",
      "Sites have more amino acids than the model expects.",
    ],
  ],
  ["gc3", ["GC3", "GC content at third positions"]],
  ["gc3_spread", ["Spread of GC3 across taxa", "how much GC3 differs between taxa", "", LINEAGES_DIFFER]],
  ["composition_mean", ["Composition: mean distance", "how much taxa differ in amino acids", "", LINEAGES_DIFFER]],
  ["composition_max", ["Composition: farthest taxon", "the most unusual taxon's amino acids", "", LINEAGES_DIFFER]],
]);
const CHECK_MARKS = { yes: "✓", no: "✗", NA: "?" };
const MOST_NAMED_TAXA = 80;
const CHECK_PANEL = { width: WIDTH / 3, height: 160 };

function drawCheck(svg, place, { check, observed, p, fits, meaning: what }) {
  const values = table("check_replicates").numbers(check);
  const [left, top] = [(place % 3) * CHECK_PANEL.width + 24, Math.floor(place / 3) * CHECK_PANEL.height + 42];
  const [right, bottom] = [left + CHECK_PANEL.width - 52, top + 104];
  const x = scaleOver([...values, number(observed)], [left, right]);
  const bins = d3.histogram().domain(x.domain()).thresholds(x.ticks(30).slice(1, -1))(values.filter(Number.isFinite));
  const y = scaleOver([0, ...bins.map((bin) => bin.length)], [bottom, top + 18]);
  const panel = svg.append("g").attr("data-check", check);
  label(panel, left, top, `${CHECK_MARKS[fits]} ${CHECKS.get(check)[0]}`).attr("font-weight", "bold");
  bottomAxis(panel, x, bottom, "", x.ticks(3));
  for (const bin of bins.filter((one) => one.length > 0))
    box(panel, x(bin.x0), y(bin.length), Math.max(1, x(bin.x1) - x(bin.x0) - 0.5), bottom - y(bin.length), COLOUR.sky);
  const line = segment(x(number(observed)), top + 12, x(number(observed)), bottom);
  stroke(panel, line, COLOUR.red, 2.5).attr("class", "observed");
  hoverArea(panel, left, top, right - left, bottom - top, () => [
    what,
    `observed: ${shown(number(observed))}`,
    `replicates: ${withInterval(table("checks").estimates("predicted")[place])}`,
    `${percent(number(p))} of them are higher`,
  ]);
}

function drawTaxonGc(parent) {
  const taxa = table("taxon_checks");
  const [names, observed, predicted] = [taxa.texts("taxon"), taxa.numbers("gc3"), taxa.estimates("gc3_predicted")];
  const order = d3
    .range(names.length)
    .filter((row) => Number.isFinite(observed[row]))
    .sort((a, b) => observed[a] - observed[b]);
  const isNamed = order.length <= MOST_NAMED_TAXA;
  const svg = figure(parent, "taxon-check-figure").blank(
    isNamed ? 206 + Math.min(150, widest(names)) : 220,
    "GC content at third positions in each taxon (points), with the range of 95% of the replicates (bars). " +
      "Red points are outside that range; chance alone would put one in twenty there.",
  );
  const x = d3.scaleLinear([0.5, order.length + 0.5], [TRACK.left + 4, TRACK.right]);
  const percents = [...observed, ...predicted.flatMap(({ low, high }) => [low, high])].map((share) => 100 * share);
  const y = scaleOver(percents, [190, 10]);
  leftAxis(svg, y, TRACK.left, "GC3, %");
  if (!isNamed) label(svg, d3.mean(x.range()), 208, "taxa, by their GC3", "middle");
  (isNamed ? order : []).forEach((row, at) =>
    label(svg, 0, 0, shortened(names[row], 150), "end")
      .attr("font-size", FONT.size - 1)
      .attr("transform", `translate(${x(at + 1)},198)rotate(-90)`),
  );
  const bars = order.map((row, at) =>
    segment(x(at + 1), y(100 * predicted[row].low), x(at + 1), y(100 * predicted[row].high)),
  );
  stroke(svg, bars.join(""), COLOUR.sky, Math.min(10, 0.7 * (x(1) - x(0)))).attr("opacity", 0.6);
  for (const outside of [false, true]) {
    const points = order.flatMap((row, at) =>
      (observed[row] < predicted[row].low || observed[row] > predicted[row].high) === outside
        ? [[x(at + 1), y(100 * observed[row])]]
        : [],
    );
    dots(svg, points, outside ? COLOUR.red : COLOUR.black, 5);
  }
  hoverArea(svg, TRACK.left, 10, TRACK.right - TRACK.left, 180, (_, [place]) => {
    const row = order[nearest(x, place, order.length) - 1];
    return [names[row], `observed: ${percent(observed[row])}`, `replicates: ${percentWithInterval(predicted[row])}`];
  });
}

section(
  "Predictive checks",
  () => table("checks"),
  (parent) => {
    const checks = table("checks").records();
    const failed = checks.filter(({ fits }) => fits === "no");
    const subjects = failed.map(({ check }) => CHECKS.get(check)[1]);
    const passed = checks.every(({ fits }) => fits === "yes")
      ? "Alignments simulated from the fitted model resemble the data in each of these respects."
      : "There are too few replicates, or too few data, to judge the checks marked with a question mark.";
    paragraph(
      parent,
      failed.length === 0
        ? passed
        : `Alignments simulated from the fitted model do not reproduce ${subjects.join(", nor ")}.`,
      failed.length === 0 ? null : "warning",
    );
    const lessons = failed.map(({ check, z }) => CHECKS.get(check)[number(z) < 0 ? 2 : 3]);
    for (const lesson of distinct(lessons.filter(Boolean))) paragraph(parent, lesson);
    const svg = figure(parent, "checks-figure").blank(
      2 * CHECK_PANEL.height + 20,
      `Each value in ${counted(table("check_replicates").rows.length, "alignment")} simulated from the posterior, ` +
        "with the gaps of the data. A taxon's distance is the sum of the squared differences between its " +
        "amino-acid frequencies and those of all taxa. ✗ marks a value outside 99% of the replicates.",
    );
    legend(svg, 24, 10, [
      ["observed", COLOUR.red],
      ["replicates", COLOUR.sky],
    ]);
    checks.forEach((check, place) => drawCheck(svg, place, check));
    if (table("taxon_checks").numbers("gc3").some(Number.isFinite)) drawTaxonGc(parent);
    foldedTable(parent, "The checks in numbers", "check-table", table("checks"));
    foldedTable(parent, "By taxon", "taxon-check-table", table("taxon_checks"));
    foldedTable(parent, "By site", "site-check-table", table("site_checks"));
  },
);
