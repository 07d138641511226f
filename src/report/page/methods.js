// A paragraph to start a paper's methods from, with the settings and the references.

const VEHTARI = {
  authors: "Vehtari, Gelman, Simpson, Carpenter and Bürkner",
  year: 2021,
  source: "Bayesian Anal. 16:667",
};
const TAMURI = { authors: "Tamuri, dos Reis and Goldstein", year: 2012, source: "Genetics 190:1101" };
const LOO = { authors: "Vehtari, Gelman and Gabry", year: 2017, source: "Stat. Comput. 27:1413" };
const BENJAMINI = { authors: "Benjamini and Hochberg", year: 1995, source: "J. R. Stat. Soc. B 57:289" };

const distinct = (values) => [...new Set(values)];

function dataInWords(facts) {
  const noun = facts.get("alphabet") ?? "codon";
  const size = table("genes")
    ? `${counted(table("genes").rows.length, "gene")} on one species tree, pruned to each gene's taxa`
    : `an alignment of ${shown(+facts.get("taxa"))} sequences and ${counted(+facts.get("sites"), noun)}` +
      " on a fixed tree topology";
  const versions = listed(distinct(facts.all("version")));
  const code = noun === "codon" ? ` (NCBI genetic code ${facts.get("genetic_code")})` : "";
  return `We analysed ${size}${code} with CodonBayes ${versions}`;
}

function settingsInWords(facts, options) {
  const changed = options.records().filter((one) => one.setting !== one.default);
  const exceptions = listed(changed.map((one) => `${one.option} = ${one.setting}`));
  const traits = facts.all("trait");
  return [
    facts.get("profiles") && "The sites' amino-acid profiles were given, and held fixed.",
    facts.get("partition") && `The sites were in ${counted(facts.all("partition").length, "partition")}.`,
    traits.length > 0 && `The trait${traits.length > 1 ? "s were" : " was"} ${listed(traits)}.`,
    facts.get("calibrations") &&
      `Ages were calibrated${table("genes") ? "" : ` at ${counted(+facts.get("calibrations"), "node")}`}.`,
    `${facts.get("method") === "run" ? "Priors and other settings" : "Settings"} were the defaults` +
      `${exceptions && `, except for ${exceptions}`}; the table lists them.`,
    facts.get("set") && `We fixed ${listed(facts.all("set"))}.`,
  ];
}

// For a run that dates nucleotides or amino acids.
function datingInWords(facts, cite) {
  if ((facts.get("alphabet") ?? "codon") === "codon") return [];
  const process = cite([{ authors: "Yang and Rannala", year: 2006, source: "Mol. Biol. Evol. 23:212" }]);
  const relaxed = () => cite([{ authors: "Rannala and Yang", year: 2007, source: "Syst. Biol. 56:453" }]);
  const clock = facts.get("clock");
  const ages =
    facts.get("fixed-ages") === "true"
      ? "The ages of the nodes were taken from the tree."
      : facts.get("calibrations")
        ? `Ages had a birth-death prior and the calibrations' bounds ${process}, in the ` +
          `${facts.get("prior-ages") ?? "conditional"} construction.`
        : `Ages had a birth-death prior ${process}, and are relative to the root's.`;
  return [
    clock === "global"
      ? "Rates followed a strict clock."
      : `Rates followed a relaxed clock, with ${clock} log-normal rates on the branches ${relaxed()}.`,
    facts.get("partition") &&
      "The partitions shared the ages, and their mean rates had a gamma-Dirichlet prior " +
        `${cite([{ authors: "dos Reis, Zhu and Yang", year: 2014, source: "Syst. Biol. 63:555" }])}.`,
    ages,
    facts.get("prior-only") === "true" ? "The sequences were left out." : "The likelihood was exact.",
  ];
}

function samplingInWords(facts, cite) {
  const seeds = facts.all("seed");
  const draws = facts.all("chain_draws").map(number);
  const range = (values) => distinct(d3.extent(values)).map(shown).join(" to ");
  const length = table("genes")
    ? `Each gene had ${counted(+facts.get("chains"), "Markov chain")}`
    : `We ran ${counted(draws.length, "Markov chain")} of ${range(draws)} draws${draws.length > 1 ? " each" : ""}, after ` +
      `${range(facts.all("warmup").map(number))} iterations of warm-up`;
  const target = facts.get("target_ess");
  return [
    seeds.length > 0 ? `${length} (seed${seeds.length > 1 ? "s" : ""} ${listed(seeds)}).` : `${length}.`,
    "Convergence was judged by the rank-normalised split R-hat and the bulk and tail effective sample sizes " +
      cite([VEHTARI]) +
      (target
        ? `: at most 1.01 and at least ${target} for the main quantities, and 1.05 and ${target / 4} for the others.`
        : "."),
  ];
}

function testsInWords(cite) {
  const tests = table("tests")?.records() ?? [];
  const mixed = tests
    .filter((test) => test.distribution.includes("+"))
    .map((test) => `${test.alternative} against ${test.null}`);
  const byGene = table("genes")?.columns.some((column) => column.endsWith("_q"));
  const bySite = (column) =>
    table("fits") && fittedModels().filter((model) => table(`${model}/positive_sites`)?.has(column));
  return [
    table("fits") && ranking() && `We ranked ${ranking().rows.length} fits by AIC, AICc and BIC.`,
    tests.length > 0 &&
      "Nested models were compared by likelihood-ratio tests against the chi-squared distribution" +
        `${mixed.length > 0 ? `, or for ${listed(mixed)} its equal mixture with that of one degree of freedom less` : ""}.`,
    byGene &&
      `Nested models were compared by likelihood-ratio tests, and p-values adjusted across genes ${cite([BENJAMINI])}.`,
    bySite("test_p")?.length > 0 &&
      `Under ${listed(bySite("test_p"))}, sites were called from their Bayes empirical Bayes ` +
        `probabilities at a false-discovery rate of ${fact("fdr")}, ` +
        `if the model's tests were significant at ${SIGNIFICANT}.`,
    bySite("q_positive")?.length > 0 &&
      `Under ${listed(bySite("q_positive"))}, each site was tested, and called at a ` +
        `false-discovery rate of ${fact("fdr")} ${cite([BENJAMINI])}.`,
  ];
}

function estimatesInWords(cite) {
  return [
    table("verdict") &&
      (table("verdict").get("converged") === "yes" ? "The criteria were met." : "The criteria were NOT met."),
    "Estimates are posterior means with central 95% credible intervals.",
    table("positive_sites") &&
      `Sites were called at a Bayesian false-discovery rate of ${table("verdict").get("fdr")}.`,
    table("versus/analysis") && "We compared ω with ω₀ by pairing the draws of the two posteriors.",
    table("dfe") &&
      "Fitness effects are those of the non-synonymous changes at equilibrium; we call one nearly neutral if its " +
        `scaled selection coefficient is between −2 and 2 ${cite([TAMURI])}.`,
    table("check_replicates") &&
      `Fit was checked against ${counted(table("check_replicates").rows.length, "posterior predictive alignment")} ` +
        "with the gaps of the data.",
    table("comparison") &&
      "Predictive accuracy was estimated by leaving out one site at a time, with Pareto-smoothed importance sampling " +
        `${cite([LOO])}; a site's likelihood was summed over its possible profiles and values of ω.`,
    table("comparison")?.numbers("counted").some(Boolean) &&
      "Each frequency that a model counts from the alignment was charged as one parameter.",
  ];
}

section(
  "Methods",
  () => true,
  (parent) => {
    const cited = new Map();
    const cite = (works) => {
      for (const work of works) cited.set(work.source, work);
      const short = ({ authors, year }) => `${authors.replace(/,.*/, " et al.")} ${year}`;
      return works.length > 0 ? `(${works.map(short).join("; ")})` : "";
    };
    const sentences = analyses().flatMap((prefix) => {
      const facts = table(`${prefix}analysis`);
      const models = table(`${prefix}models`)
        .records()
        .map(({ model, description }) => {
          const works = cite(
            table(`${prefix}references`)
              .records()
              .filter((work) => work.model === model),
          ).slice(1, -1);
          const note = [description, works].filter(Boolean).join("; ");
          return note ? `${model} (${note})` : model;
        });
      const samples = facts.get("method") === "run";
      return [
        `${prefix ? "We also analysed them" : dataInWords(facts)}, ` +
          `${samples ? "sampling the posterior" : "maximising the likelihood"} ` +
          `of the model${models.length > 1 ? "s" : ""} ${listed(models)}.`,
        ...(samples ? datingInWords(facts, cite) : []),
        ...settingsInWords(facts, table(`${prefix}options`)),
        ...(samples ? samplingInWords(facts, cite) : testsInWords(cite)),
      ];
    });
    if (fact("method") === "run") sentences.push(...estimatesInWords(cite));
    paragraph(parent, distinct(sentences.filter(Boolean)).join(" ")).attr("id", "methods-text");

    for (const prefix of analyses().filter((one) => table(`${one}options`).rows.length > 0)) {
      const facts = table(`${prefix}analysis`);
      parent
        .append("h3")
        .text(facts.get("method") === "run" ? `Priors and settings of ${facts.get("model")}` : "Settings");
      dataTable(parent, `${prefix.replace("/", "-")}option-table`, table(`${prefix}options`), Infinity);
    }
    if (cited.size > 0) parent.append("h3").text("References");
    parent
      .append("ul")
      .selectAll("li")
      .data([...cited.values()].sort((a, b) => d3.ascending(a.authors + a.year, b.authors + b.year)))
      .join("li")
      .text(({ authors, year, source }) => `${authors} (${year}). ${source}.`);
  },
);
