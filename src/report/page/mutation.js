// The matrix of mutation, and the GC content that it would lead to.

function drawMatrix(svg, rates) {
  const [left, top, size] = [60, 62, 56];
  const place = (letter) => "ACGT".indexOf(letter) * size;
  const estimates = rates.estimates("rate");
  const most = d3.max(estimates, ({ mean }) => mean);
  label(svg, 20, 12, "Relative rates of mutation").attr("font-weight", "bold");
  label(svg, left + 2 * size, top - 28, "to", "middle");
  label(svg, left - 26, top + 2 * size, "from", "end");
  for (const letter of "ACGT") {
    label(svg, left + place(letter) + size / 2, top - 11, letter, "middle");
    label(svg, left - 12, top + place(letter) + size / 2, letter, "middle");
  }
  rates.rows.forEach(([from, to], row) => {
    const [x, y, share] = [left + place(to), top + place(from), estimates[row].mean / most];
    box(svg, x, y, size - 2, size - 2, d3.interpolateLab("#f2f7fb", COLOUR.blue)(share));
    label(svg, x + size / 2, y + size / 2, estimates[row].mean.toFixed(2), "middle").attr(
      "fill",
      share > 0.7 ? "white" : null,
    );
    hoverArea(svg, x, y, size, size, () => [`${from} → ${to}`, withInterval(estimates[row])]);
  });
}

function drawGc(svg, gc) {
  const [top, step] = [52, 40];
  const x = d3.scaleLinear([0, 100], [570, WIDTH - 70]);
  const bottom = top + gc.length * step;
  label(svg, 400, 12, "GC content").attr("font-weight", "bold");
  bottomAxis(svg, x, bottom, "% G or C", x.ticks(5));
  if (gc[0].of === "equilibrium") guide(svg, x(100 * gc[0].mean), top, x(100 * gc[0].mean), bottom);
  gc.forEach(({ of, mean, low, high }, row) => {
    const isModel = of === "equilibrium";
    const [y, colour] = [top + (row + 0.5) * step, isModel ? COLOUR.red : COLOUR.blue];
    const name = isModel ? "under mutation alone" : `observed, ${of}`;
    label(svg, x(0) - 12, y, name, "end");
    stroke(svg, segment(x(0), y, x(100), y), RULE);
    stroke(svg, segment(x(100 * low), y, x(100 * high), y), colour, 3);
    if (!Number.isNaN(mean)) dot(svg, x(100 * mean), y, 4.5, colour);
    label(svg, WIDTH - 20, y, percent(mean), "end");
    hoverArea(svg, 400, y - step / 2, WIDTH - 400, step, () => [
      name,
      percent(mean),
      `${isModel ? "95% interval" : "range of the sequences"}: ${percent(low)} to ${percent(high)}`,
    ]);
  });
}

section(
  "Mutation",
  () => table("mutation"),
  (parent) => {
    const gc = table("gc").rows.map(([of, ...cells]) => ({
      of,
      mean: number(cells[0]),
      low: number(cells[1]),
      high: number(cells[2]),
    }));
    const model = gc.find(({ of }) => of === "equilibrium");
    paragraph(
      parent,
      (model
        ? `Mutation alone would lead to ${percent(model.mean)} GC (${percent(model.low)} to ${percent(model.high)}). `
        : "This model does not estimate its frequencies, so it cannot tell mutation from selection in GC content. ") +
        `The alignment has ${percent(gc.at(-4).mean)}${model ? "" : " GC"}, ` +
        `and ${percent(gc.at(-1).mean)} at third positions.`,
    );
    const svg = figure(parent, "mutation-figure").blank(
      300,
      (model
        ? "Left: posterior mean rates before selection, scaled to one mutation per nucleotide at equilibrium. Right: " +
          "the equilibrium of that matrix with its 95% credible interval, and "
        : "Left: posterior mean rates at equal frequencies, scaled to one mutation per nucleotide. Right: ") +
        "the alignment's content with the range of its sequences.",
    );
    drawMatrix(svg, table("mutation"));
    drawGc(svg, gc);
  },
);
