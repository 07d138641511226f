// Each chain's trace and ranks.

const CHAIN_ROW = { height: 92, gap: 66, split: 590 };
const FIRST_TRACES = 4;
const MOST_RANKED_CHAINS = 8;

function drawTrace(svg, top, chains, draws, values) {
  const x = d3.scaleLinear([1, Math.max(2, d3.max(draws))], [TRACK.left, CHAIN_ROW.split]);
  const y = scaleOver(values, [top + CHAIN_ROW.height, top]);
  leftAxis(svg, y, TRACK.left, "", y.ticks(3));
  bottomAxis(svg, x, y.range()[0], "draw after warm-up", wholeTicks(x, 6));
  chains.forEach((rows, chain) =>
    stroke(svg, polyline(rows.map((row) => [x(draws[row]), y(values[row])])), seriesColour(chain), 0.8).attr(
      "opacity",
      0.8,
    ),
  );
  hoverArea(svg, TRACK.left, top, CHAIN_ROW.split - TRACK.left, CHAIN_ROW.height, (_, [left]) => {
    const longest = chains.reduce((a, b) => (b.length > a.length ? b : a));
    const place = nearest(x.copy().domain([1, longest.length]), left, longest.length) - 1;
    return [
      `Draw ${draws[longest[place]]}`,
      ...chains
        .slice(0, 2 * MOST_RANKED_CHAINS)
        .map((rows, chain) => `chain ${chain + 1}: ${place < rows.length ? tickText(values[rows[place]]) : "ended"}`),
    ];
  });
}

// `shares` has a row for each chain. Of many chains, the least even are shown.
function drawRanks(svg, top, shares) {
  const kept = shares
    .map((bins, chain) => ({ bins, chain }))
    .sort((a, b) => d3.variance(b.bins) - d3.variance(a.bins))
    .slice(0, MOST_RANKED_CHAINS)
    .sort((a, b) => a.chain - b.chain);
  const band = CHAIN_ROW.height / kept.length;
  const most = d3.max(kept, ({ bins }) => d3.max(bins));
  const count = shares[0].length;
  const x = d3.scaleLinear([0, 100], [CHAIN_ROW.split + 50, TRACK.right]);
  const edge = (bin) => x((100 * bin) / count);
  bottomAxis(svg, x, top + CHAIN_ROW.height, "rank among all draws, %", [0, 25, 50, 75, 100]);
  kept.forEach(({ bins, chain }, row) => {
    const y = d3.scaleLinear([0, most], [top + (row + 1) * band - 1, top + row * band + 1]);
    stroke(
      svg,
      bins.map((share, bin) => segment(edge(bin + 0.5), y(0), edge(bin + 0.5), y(share))).join(""),
      seriesColour(chain),
      edge(1) - edge(0) - 1,
    );
    guide(svg, x(0), y(1 / count), x(100), y(1 / count));
    label(svg, x(0) - 6, y(most / 2), chain + 1, "end").attr("font-size", 10);
    hoverArea(svg, x(0), y(most), x(100) - x(0), band, (_, [left]) => {
      const bin = Math.max(0, Math.min(count - 1, Math.floor((x.invert(left) * count) / 100)));
      return [`Chain ${chain + 1}`, `${percent(bins[bin])} of its draws; ${percent(1 / count)} if even`];
    });
  });
}

function drawChains(blank, prefix, quantities) {
  const traces = table(`${prefix}traces`);
  const chains = [];
  traces.numbers("chain").forEach((chain, row) => (chains[chain - 1] ??= []).push(row));
  const svg = blank(
    30 + quantities.length * (CHAIN_ROW.height + CHAIN_ROW.gap),
    "Left: each chain's draws, thinned if they are many. Right: how each chain's draws rank among those of all chains. " +
      "Chains that agree overlap on the left, and have level bars near the dashed line on the right.",
  );
  legend(
    svg,
    TRACK.left,
    10,
    chains.slice(0, MOST_RANKED_CHAINS).map((_, chain) => [`chain ${chain + 1}`, seriesColour(chain)]),
  );
  quantities.forEach((name, place) => {
    const top = 50 + place * (CHAIN_ROW.height + CHAIN_ROW.gap);
    const parameters = (analyses().length === 1 && table("parameters")) || new Table([], []);
    const [found] = new Table(
      parameters.columns,
      parameters.rows.filter((row) => row[0] === name),
    ).records();
    const title = label(svg, TRACK.left, top - 14, "");
    title.append("tspan").attr("font-weight", "bold").text(shortened(name, 560));
    if (Number.isFinite(number(found?.r_hat))) {
      title
        .append("tspan")
        .attr("dx", 12)
        .text(
          `R-hat ${number(found.r_hat).toFixed(3)}, ` +
            `ESS ${shown(Math.floor(Math.min(number(found.ess_bulk), number(found.ess_tail))))}`,
        );
    }
    drawTrace(svg, top, chains, traces.numbers("draw"), traces.numbers(name));
    drawRanks(
      svg,
      top,
      table(`${prefix}ranks`)
        .rows.filter((row) => row[0] === name)
        .map((row) => row.slice(2).map(number)),
    );
  });
}

section(
  "Chains",
  () => table("traces")?.columns.length > 2,
  (parent) => {
    for (const prefix of analyses()) {
      const all = table(`${prefix}traces`).columns.slice(2);
      if (analyses().length > 1) parent.append("h3").text(table(`${prefix}analysis`).get("name"));
      const { controls, blank } = figure(parent, `${prefix.replace("/", "-")}chains-figure`);
      const pages = d3.range(0, all.length, FIRST_TRACES).map((first) => all.slice(first, first + FIRST_TRACES));
      chooser(
        controls,
        "Show",
        pages,
        (names) => shortened(names.join(", "), 520),
        (names) => drawChains(blank, prefix, names ?? []),
      );
    }
    if (!table("agreement")) return;
    parent.append("h3").text("Agreement on the sites' profiles");
    siteFigure(parent, "agreement-figure", table("agreement"));
  },
);
