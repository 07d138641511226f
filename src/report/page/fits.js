// Models that were fitted by maximum likelihood, and their tests.

const SIGNIFICANT = 0.05;

const lengthUnit = () => `substitutions per ${(fact("alphabet") ?? "codon") === "codon" ? "codon" : "site"}`;

const fittedModels = () => [...new Set(table("fits").texts("model"))];
const fittedValue = (model, quantity) =>
  table("fits").rows.find((row) => row[0] === model && row[1] === quantity)?.[2] ?? "NA";
const testsOf = (model) =>
  table("tests")
    .records()
    .filter((test) => test.alternative === model);
const isClockTest = (test) => /-no-clock|-uncalibrated/.test(test.alternative) || test.null.endsWith("-global-clock");
const isPreferred = (model) => {
  const tests = testsOf(model).filter((test) => !isClockTest(test));
  return tests.length > 0 && tests.every((test) => number(test.p) < SIGNIFICANT);
};

// Models of nucleotides and amino acids are chosen by their ranks, and those of codons by their tests.
const ranking = () => (fact("alphabet") === "codon" ? undefined : table("ranking"));

function testInWords(test) {
  const [significant, p] = [number(test.p) < SIGNIFICANT, `(p = ${shown(number(test.p))})`];
  const [clock, verdict] = [`the ${fact("clock")} clock`, `${significant ? "" : "not "}rejected ${p}`];
  if (test.alternative.endsWith("-no-clock")) return `Under ${test.null}, ${clock} is ${verdict}.`;
  if (test.alternative.endsWith("-no-clock-or-ages"))
    return `Under ${test.null}, ${clock} and the calibrations' midpoints, taken together, are ${verdict}.`;
  if (test.alternative === `${test.null}-uncalibrated`)
    return `Under ${test.null} and ${clock}, the calibrations' midpoints are ${verdict}.`;
  return `${test.alternative} ${significant ? "fits" : "does not fit"} significantly better than ${test.null} ${p}.`;
}

function bestInWords(criterion) {
  const weights = ranking().numbers(`${criterion}_weight`);
  const best = d3.scan(weights, d3.descending);
  if (best === undefined) return "";
  return `By ${criterion} the best model is ${ranking().texts("model")[best]}, with a weight of ${shown(weights[best])}.`;
}

// A model that tests each site needs no test of its own.
const callsSites = (model) =>
  table(`${model}/positive_sites`) && (isPreferred(model) || !table(`${model}/positive_sites`).has("test_p"));

function sitesInWords(model) {
  const list = table(`${model}/positive_sites`);
  if (!list)
    return table(`${model}/sites`)?.has("p_positive") ? `${model} was fitted without a null, so it calls no site.` : "";
  if (!callsSites(model)) return `${model} calls no site, since a test of it is not significant.`;
  return (
    `${model} calls ${counted(list.rows.length, "site")} of ${shown(+fact("sites"))} as positively selected, ` +
    `at a false-discovery rate of ${fact("fdr")}.`
  );
}

section(
  "Verdict",
  () => table("fits"),
  (parent) => {
    const short = fittedModels().filter((model) => fittedValue(model, "converged") !== "1");
    const finished = fact("finished") === "yes";
    const problems = [
      short.length > 0 && `${listed(short)} stopped short of a maximum. Do not rely on the tests that use them.`,
      !finished && "Some models have not been fitted yet. Next: repeat the command, which keeps those shown here.",
    ].filter(Boolean);
    const findings = fittedModels()
      .flatMap((model) => [...testsOf(model).map(testInWords), sitesInWords(model)])
      .concat(ranking() ? ["AIC", "AICc", "BIC"].map(bestInWords) : [])
      .filter(Boolean);
    if (table("tests").rows.length === 0 && findings.length === 0 && fact("alphabet") === "codon")
      findings.push("No two of the models are nested, so there is no test.");
    const heading = !finished
      ? "The fit is unfinished"
      : short.length > 0
        ? "Not every fit converged"
        : "Every fit converged";
    verdictBox(parent, problems.length === 0, heading, [...problems, ...findings]);
  },
);

section(
  "Models and tests",
  () => table("fits"),
  (parent) => {
    const quantities = ["lnL", "parameters", "AIC", "BIC"];
    const rows = fittedModels().map((model) => [
      model,
      ...quantities.map((quantity) => fittedValue(model, quantity)),
      table("models").get(model) ?? "the same, to test the clock",
    ]);
    if (ranking()) dataTable(parent, "model-table", ranking(), 12);
    else dataTable(parent, "model-table", new Table(["model", ...quantities, "description"], rows), Infinity);
    if (table("tests").rows.length > 0) {
      parent.append("h3").text("Likelihood-ratio tests");
      dataTable(parent, "test-table", table("tests"), Infinity);
    }

    const models = ranking()?.texts("model").slice(0, 6) ?? fittedModels();
    const byQuantity = new Map();
    for (const [model, quantity, value, error] of table("fits").rows) {
      if ([...quantities, "AICc", "converged"].includes(quantity) || !models.includes(model)) continue;
      if (quantity.startsWith("age_")) continue;
      if (!byQuantity.has(quantity)) byQuantity.set(quantity, [quantity, ...models.map(() => "")]);
      byQuantity.get(quantity)[1 + models.indexOf(model)] = `${shown(number(value))} (${shown(number(error))})`;
    }
    parent.append("h3").text("Estimates, with standard errors");
    dataTable(parent, "estimate-table", new Table(["quantity", ...models], [...byQuantity.values()]), 25);
    for (const model of models.filter((one) => table(`${one}/nodes`))) {
      const nodes = table(`${model}/nodes`);
      const calibrated = fittedValue(model, "clock_rate") !== "NA";
      parent.append("h3").text(`Ages under ${model}${calibrated ? "" : `, in ${lengthUnit()}`}`);
      const inner = nodes.rows.filter(([, first, last]) => first !== last);
      dataTable(parent, `age-table-${models.indexOf(model)}`, new Table(nodes.columns, inner));
    }
  },
);
