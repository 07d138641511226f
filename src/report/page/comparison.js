// Runs ranked by how well each predicts a site from the others.

function drawRanking(parent, runs) {
  const [top, step] = [10, 28];
  const bottom = top + runs.length * step;
  const svg = figure(parent, "comparison-figure").blank(
    bottom + 44,
    "The elpd is the sum over the sites of the log probability of each, given all the others. Points are differences " +
      "from the best run, and bars reach two standard errors of the difference each way. " +
      "A model is charged 1 for each frequency that it counts from the alignment, since no site is left out of those.",
  );
  const gaps = runs.map((run) => [number(run.elpd_diff), number(run.elpd_diff_se)]);
  const left = Math.min(300, widest(runs.map((run) => run.label))) + 40;
  const x = scaleOver(gaps.flatMap(([gap, error]) => [gap - 2 * error, gap + 2 * error]), [left, WIDTH - 30]);
  bottomAxis(svg, x, bottom, "elpd, less that of the best run (further right predicts better)");
  guide(svg, x(0), top, x(0), bottom);
  gaps.forEach(([gap, error], row) => {
    const y = top + (row + 0.5) * step;
    label(svg, left - 16, y, runs[row].label, "end");
    stroke(svg, segment(x(gap - 2 * error), y, x(gap + 2 * error), y), COLOUR.blue, 2);
    dot(svg, x(gap), y, 4.5, COLOUR.blue);
    hoverArea(svg, 0, y - step / 2, WIDTH, step, () => [
      runs[row].run,
      `${shown(gap)}, standard error ${shown(error)}`,
    ]);
  });
}

function drawSiteComparison(blank, best, other) {
  const sites = table("site_comparison");
  const [mine, theirs] = [best, other].map((run) => sites.numbers(`${run.label}_elpd`));
  const shapes = [best, other].map((run) => sites.numbers(`${run.label}_k`));
  const isDoubtful = (row) => shapes[0][row] > number(best.k_limit) || shapes[1][row] > number(other.k_limit);
  const values = best === other ? mine : mine.map((value, row) => value - theirs[row]);
  const svg = blank(
    270,
    (best === other
      ? "Each site's elpd. "
      : `Each site's elpd under ${best.label}, less that under ${other.label}. ` +
        `Above 0, ${best.label} predicts it better. `) +
      "A site with a high Pareto k sways the posterior so much that its elpd is uncertain, and tends to be too high.",
  );
  const x = d3.scaleLinear([0.5, values.length + 0.5], [TRACK.left + 4, TRACK.right]);
  const y = scaleOver([0, ...values], [226, 28]);
  leftAxis(svg, y, TRACK.left, best === other ? "elpd" : "difference in elpd");
  bottomAxis(svg, x, 226, "site of the alignment", wholeTicks(x, 10));
  guide(svg, TRACK.left, y(0), TRACK.right, y(0));
  const kinds = [
    ["reliable", COLOUR.blue],
    ["Pareto k above its limit", COLOUR.orange],
  ];
  legend(svg, TRACK.left, 10, kinds);
  kinds.forEach(([, colour], kind) => {
    const points = values.flatMap((value, row) => (+isDoubtful(row) === kind ? [[x(row + 1), y(value)]] : []));
    dots(svg, points, colour, values.length > MOST_SITES_APART ? 2.5 : 5).attr("class", "points");
  });
  hoverArea(svg, TRACK.left, 28, TRACK.right - TRACK.left, 198, (_, [place]) => {
    const row = nearest(x, place, values.length) - 1;
    const lines = [best, other].map(
      (run, one) => `${run.label}: elpd ${shown([mine, theirs][one][row])}, k ${shown(shapes[one][row])}`,
    );
    return [siteName(sites, row), ...distinct(lines)];
  });
}

section(
  "Comparison",
  () => table("comparison"),
  (parent) => {
    const runs = table("comparison").records();
    for (const line of linesOf(table("verdict").get("findings"))) paragraph(parent, line);
    if (runs.length > 1) drawRanking(parent, runs);
    const columns = ["label", "run", "elpd", "elpd_se", "counted", "elpd_diff", "elpd_diff_se", "p_loo", "sites_over_k_limit"];
    const rows = runs.map((run) => columns.map((column) => run[column]));
    dataTable(parent, "comparison-table", new Table(columns, rows), Infinity);
    const { controls, blank } = figure(parent, "site-comparison-figure");
    chooser(
      controls,
      `${runs[0].label} against`,
      runs.slice(runs.length > 1 ? 1 : 0),
      (run) => run.label,
      (run) => drawSiteComparison(blank, runs[0], run),
    );
    foldedTable(parent, "All sites", "site-comparison-table", table("site_comparison"));
  },
);
