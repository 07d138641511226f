// Models that were fitted by maximum likelihood, and their tests.

const SIGNIFICANT = 0.05;

const fittedModels = () => table("analysis").all("model");
const fittedValue = (model, quantity) =>
  table("fits").rows.find((row) => row[0] === model && row[1] === quantity)?.[2] ?? "NA";
const testsOf = (model) =>
  table("tests")
    .records()
    .filter((test) => test.alternative === model);
const isPreferred = (model) =>
  testsOf(model).length > 0 && testsOf(model).every((test) => number(test.p) < SIGNIFICANT);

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
      .flatMap((model) => [
        ...testsOf(model).map(
          (test) =>
            `${model} ${number(test.p) < SIGNIFICANT ? "fits" : "does not fit"} significantly ` +
            `better than ${test.null} (p = ${shown(number(test.p))}).`,
        ),
        sitesInWords(model),
      ])
      .filter(Boolean);
    if (table("tests").rows.length === 0 && findings.length === 0)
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
      table("models").get(model),
    ]);
    dataTable(parent, "model-table", new Table(["model", ...quantities, "description"], rows), Infinity);
    if (table("tests").rows.length > 0) {
      parent.append("h3").text("Likelihood-ratio tests");
      dataTable(parent, "test-table", table("tests"), Infinity);
    }

    const byQuantity = new Map();
    for (const [model, quantity, value, error] of table("fits").rows) {
      if ([...quantities, "converged"].includes(quantity)) continue;
      if (!byQuantity.has(quantity)) byQuantity.set(quantity, [quantity, ...fittedModels().map(() => "")]);
      byQuantity.get(quantity)[1 + fittedModels().indexOf(model)] = `${shown(number(value))} (${shown(number(error))})`;
    }
    parent.append("h3").text("Estimates, with standard errors");
    dataTable(parent, "estimate-table", new Table(["quantity", ...fittedModels()], [...byQuantity.values()]), 25);
  },
);
