// A batch: what became of its genes, and their results side by side.

const BATCH_RATE = 0.05;
const STATUS_ADVICE = new Map([
  [
    "unconverged",
    "did not converge. Do not rely on their results; for runs, repeat the command with a higher --max-draws",
  ],
  ["unfinished", "unfinished. Repeat the command; the corrections across genes will change when they end"],
  ["bad_input", "with bad input"],
  ["conflict", "in folders that hold other results, which --force replaces"],
  ["failed", "failed. Repeating the command tries them again"],
]);

// The column that corrects this one across genes, if any.
function correctionOf(column) {
  const other = column.replace(/_p$/, "_q").replace(/_p_above_1$/, "_fdr");
  return other !== column && table("genes").has(other) ? other : undefined;
}

section(
  "Verdict",
  () => table("genes"),
  (parent) => {
    const genes = table("genes");
    const statuses = genes.texts("status");
    const count = (status) => statuses.filter((one) => one === status).length;
    const problems = [...STATUS_ADVICE]
      .filter(([status]) => count(status) > 0)
      .map(([status, advice]) => `${counted(count(status), "gene")} ${advice}.`);
    const short = genes.texts("converged").filter((cell, row) => cell === "no" && statuses[row] === "done").length;
    if (short > 0)
      problems.push(
        `Of those that are done, ${shown(short)} did not converge. Extend them with a higher --target-ess.`,
      );
    const findings = genes.columns.filter(correctionOf).map((column) => {
      const rates = genes.numbers(correctionOf(column)).filter(Number.isFinite);
      const question = column.endsWith("_p")
        ? `${column.slice(0, -2).replace("_vs_", " fits better than ")}`
        : `${column.replace("_p_above_1", "").replace(/^selection$/, "the ω of a class of sites")} is above 1`;
      return (
        `At a false-discovery rate of ${BATCH_RATE}, ${question} in ` +
        `${shown(rates.filter((rate) => rate <= BATCH_RATE).length)} of ${counted(rates.length, "gene")}.`
      );
    });
    const troubled = genes.records().filter((gene) => gene.status !== "done" || gene.converged === "no");
    const heading =
      troubled.length === 0
        ? "Every gene converged"
        : `No reliable result for ${shown(troubled.length)} of ${counted(statuses.length, "gene")}`;
    verdictBox(parent, troubled.length === 0, heading, [...problems, ...findings]);
    if (troubled.length === 0) return;
    const columns = ["gene", "status", "converged", "message"];
    dataTable(
      parent,
      "trouble-table",
      new Table(
        columns,
        troubled.map((gene) => columns.map((column) => gene[column] ?? "NA")),
      ),
      5,
    );
  },
);

function drawGenes({ blank }, column) {
  const genes = table("genes");
  const [names, converged] = [genes.texts("gene"), genes.texts("converged")];
  const rates = genes.numbers(correctionOf(column));
  const isTest = correctionOf(column) && column.endsWith("_p");
  const height = (value) => (isTest ? -Math.log10(Math.max(value, 1e-300)) : value);
  const ranked = genes
    .estimates(column)
    .map((estimate, row) => ({ ...estimate, row }))
    .filter(({ mean }) => Number.isFinite(mean))
    .sort((a, b) => height(b.mean) - height(a.mean));
  const named = ranked.length <= 50;
  const foot = named ? Math.min(160, widest(names) + 24) : 44;
  const svg = blank(
    330 + foot,
    `The genes ranked by ${column}` +
      `${genes.has(`${column}_q2.5`) ? ", with 95% credible intervals" : ""}. Genes without a value are left out.`,
  );
  const x = d3.scaleLinear([0.5, ranked.length + 0.5], [70, WIDTH - 20]);
  const y = scaleOver(
    ranked.flatMap(({ mean, low, high }) => [height(mean), low, high]),
    [330, 30],
  );
  leftAxis(svg, y, 70, isTest ? `−log₁₀ ${column}` : column, y.ticks(6));
  bottomAxis(svg, x, 330, named ? "" : "rank", named ? [] : wholeTicks(x, 8));
  if (named) {
    ranked.forEach(({ row }, rank) =>
      label(svg, 0, 0, shortened(names[row], foot - 20), "end").attr(
        "transform",
        `translate(${x(rank + 1)},338)rotate(-90)`,
      ),
    );
  }

  const kinds = [
    [correctionOf(column) ? "not significant" : "converged", COLOUR.blue],
    [`false-discovery rate ≤ ${BATCH_RATE}`, COLOUR.red],
    ["not converged", COLOUR.grey],
  ];
  const kindOf = ({ row }) => kinds[converged[row] === "no" ? 2 : rates[row] <= BATCH_RATE ? 1 : 0];
  for (const kind of kinds) {
    const own = ranked.map((gene, rank) => [x(rank + 1), gene]).filter(([, gene]) => kindOf(gene) === kind);
    stroke(svg, own.map(([left, { low, high }]) => segment(left, y(low), left, y(high))).join(""), kind[1]).attr(
      "opacity",
      0.5,
    );
    dots(
      svg,
      own.map(([left, { mean }]) => [left, y(height(mean))]),
      kind[1],
      named ? 8 : 4,
    );
  }
  legend(
    svg,
    70,
    12,
    kinds.filter((kind) => ranked.some((gene) => kindOf(gene) === kind)),
  );
  hoverArea(svg, 70, 30, WIDTH - 90, 300, (_, [left]) => {
    const gene = ranked[nearest(x, left, ranked.length) - 1];
    const rate = correctionOf(column) ? [`${correctionOf(column)}: ${shown(rates[gene.row])}`] : [];
    return [names[gene.row], `${column}: ${withInterval(gene)}`, ...rate];
  });
}

section(
  "Genes",
  () => table("genes"),
  (parent) => {
    const genes = table("genes");
    const order = (column) =>
      correctionOf(column) ? 0 : /omega/.test(column) ? 1 : /^(taxa|sites|r_hat|ess|draws)$/.test(column) ? 3 : 2;
    const columns = genes.columns
      .filter(
        (column) =>
          !NAME_COLUMNS.has(column) && !/_q(2|97)\.5$/.test(column) && genes.numbers(column).some(Number.isFinite),
      )
      .sort((a, b) => order(a) - order(b));
    if (columns.length > 0) {
      const plot = figure(parent, "genes-figure");
      chooser(
        plot.controls,
        "Rank by",
        columns,
        (column) => column,
        (column) => drawGenes(plot, column),
      );
    }
    dataTable(parent, "gene-table", genes, 25);
    paragraph(
      parent,
      fact("method") === "run"
        ? "For one gene's own report, run codonbayes-summarize on its per-gene/NAME/run.h5."
        : "For one gene's own report, run codonbayes fit on it.",
      "quiet",
    );
  },
);
