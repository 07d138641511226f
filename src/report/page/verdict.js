// Whether the results of a run can be trusted, and the main ones.

function verdictBox(parent, good, heading, lines) {
  const holder = parent.append("div").attr("class", `verdict ${good ? "good" : "bad"}`);
  holder.append("h3").text(`${good ? "✓" : "✗"} ${heading}`);
  for (const line of lines) paragraph(holder, line);
  return holder;
}

const linesOf = (text) => text.split("\n").filter((line) => line !== "");

section(
  "Verdict",
  () => table("verdict"),
  (parent) => {
    const converged = table("verdict").get("converged") === "yes";
    const holder = verdictBox(
      parent,
      converged,
      converged ? "The chains have converged" : "The chains have not converged: do not rely on these results yet",
      [],
    );
    let list = null;
    for (const line of linesOf(table("verdict").get("text"))) {
      list = line.startsWith(" ") ? (list ?? holder.append("ul")) : null;
      const text = line
        .trim()
        .replace(/^(Not c|C)onverged: in/, "In")
        .replace(/^Do not rely .*Extend/, "Next: extend");
      const [before, command, after] = text.split(/'(codonbayes resume [^']*)'/);
      const item = list ? list.append("li").text(text) : paragraph(holder, before);
      if (!list && command)
        item
          .call((one) => one.append("code").text(command))
          .append("span")
          .text(after);
    }
    if (table("analysis").all("chain_draws").length === 1)
      paragraph(holder, "One chain cannot show whether it has missed a part of the posterior.");
    if (converged) {
      paragraph(
        holder,
        "Next: the estimates are ready to report, with the methods at the end. " +
          "Convergence does not show that the model fits the data.",
      );
    }
    paragraph(
      parent,
      "R-hat is 1 when the chains agree. ESS, the effective sample size, is the number of independent " +
        "draws that they are worth.",
      "quiet",
    );
    if (table("options").get("prior-only") === "true")
      paragraph(parent, "This run sampled the prior alone. Nothing below was learnt from the data.", "warning");
  },
);

const variableNamed = (name) =>
  table("variables")
    ?.records()
    .find((one) => one.name === name);

// Mutation and correlations have sections of their own.
const SHOWN_ELSEWHERE = new Set(["nucleotide_frequencies", "exchangeabilities", "correlation"]);
// The mean of an indicator is a probability, and its interval says nothing.
const INDICATOR = /^1 if (.*), so that its mean is a probability$/;

section(
  "Main estimates",
  () => table("parameters"),
  (parent) => {
    const parameters = table("parameters");
    const estimates = parameters.estimates("mean", "");
    const main = new Map(
      table("variables")
        ?.records()
        .filter(
          ({ name, headline, description }) =>
            !SHOWN_ELSEWHERE.has(name) &&
            !name.startsWith("branch_") &&
            (headline === "1" || INDICATOR.test(description)),
        )
        .map((variable) => [variable.name, variable]),
    );
    const rows = parameters.texts("parameter").flatMap((name, row) => {
      // A vector's elements are named `variable[label]`.
      const variable = table("variables") ? main.get(name.split("[")[0]) : { description: meaning(name) ?? "" };
      if (!variable) return [];
      const event = variable.description.match(INDICATOR)?.[1].replace(/^that /, "the log ratio ");
      return [
        event
          ? [name, shown(estimates[row].mean), `the probability that ${event}`]
          : [name, withInterval(estimates[row]), variable.description + (variable.unit ? `, in ${variable.unit}` : "")],
      ];
    });
    for (const line of linesOf(table("verdict").get("findings"))) paragraph(parent, line);
    dataTable(parent, "main-estimates-table", new Table(["quantity", "mean (95% interval)", "meaning"], rows));
    foldedTable(parent, "All parameters, with their diagnostics", "parameter-table", parameters);
  },
);
