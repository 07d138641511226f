// How the rates and traits covary along the tree.

section(
  "Correlations",
  () => table("correlations")?.rows.length > 0,
  (parent) => {
    const pairs = table("correlations");
    const names = pairs.rows.map(([first, second]) => `${term(first)} and ${term(second)}`);
    const panels = [
      ["correlation", "correlation", ""],
      ["partial correlation", "partial_correlation", "partial_correlation_"],
    ].filter(([, column]) => pairs.has(column));
    const [step, top] = [24, 30];
    const bottom = top + names.length * step;
    const left = Math.min(300, widest(names)) + 24;
    const width = (WIDTH - left) / panels.length;
    const svg = figure(parent, "correlations-figure").blank(
      bottom + 26,
      "Correlations of the changes along the tree: posterior means and 95% credible intervals. A filled point's interval " +
        "excludes 0. A partial correlation holds all the other quantities constant. " +
        "P(> 0) is the probability that it is positive.",
    );
    names.forEach((name, row) => {
      if (row % 2 === 0) box(svg, 0, top + row * step, WIDTH, step, "#f4f4f4");
      label(svg, left - 16, top + (row + 0.5) * step, shortened(name, left - 23), "end");
    });
    panels.forEach(([title, column, prefix], place) => {
      const x = d3.scaleLinear([-1, 1], [left + place * width, left + (place + 1) * width - 80]);
      const above = pairs.numbers(`${prefix}p_above_zero`);
      label(svg, x(0), 14, title, "middle").attr("font-weight", "bold");
      label(svg, x(1) + 54, 14, "P(> 0)", "end");
      bottomAxis(svg, x, bottom, "", x.ticks(4));
      guide(svg, x(0), top, x(0), bottom);
      pairs.estimates(column, prefix).forEach((estimate, row) => {
        const y = top + (row + 0.5) * step;
        const clear = estimate.low > 0 || estimate.high < 0;
        stroke(svg, segment(x(estimate.low), y, x(estimate.high), y), COLOUR.blue, 2);
        dot(svg, x(estimate.mean), y, 4, clear ? COLOUR.blue : "white")
          .attr("stroke", COLOUR.blue)
          .attr("stroke-width", 1.5);
        label(
          svg,
          x(1) + 54,
          y,
          above[row] < 0.001 ? "< 0.001" : above[row] > 0.999 ? "> 0.999" : above[row].toFixed(3),
          "end",
        );
        hoverArea(svg, x(-1), y - step / 2, width, step, () => [names[row], `${title}: ${withInterval(estimate)}`]);
      });
    });
    foldedTable(parent, "All pairs", "correlation-table", pairs);
  },
);
