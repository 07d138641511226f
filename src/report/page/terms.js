// How numbers and columns read. A column that is not named here goes by its own name.

const TERMS = new Map([
  ["omega", ["ω", "dN/dS"]],
  ["omega0", ["ω₀", "the dN/dS that the amino-acid preferences predict"]],
  ["omega_star", ["ω*", "the factor on the non-synonymous rates, beyond those preferences; above 1 is adaptation"]],
  ["omega_A", ["ω − ω₀", "the dN/dS that fixed preferences do not explain"]],
  ["omega_neb", ["ω (NEB)", "dN/dS, with the fitted parameters taken as known"]],
  ["p_positive", ["P(positive selection)", "the probability that ω is above 1"]],
  ["p_positive_neb", ["P(positive), NEB", "the probability of ω above 1, with the fitted parameters taken as known"]],
  ["p_divergent", ["P(divergent)", "the probability that the site's ω can differ between branches"]],
  ["p_divergent_neb", ["P(divergent), NEB", "the probability that the site's ω can differ between branches"]],
  ["adaptation_score", ["adaptation score", "the share of pairs of draws with ω above ω₀; it is a score, and no test"]],
  ["synonymous_rate", ["synonymous rate", "relative to the gene's mean"]],
  ["rate", ["rate", "the site's posterior mean rate, relative to the mean of the alignment"]],
  ["p_invariant", ["P(invariant)", "the probability that the site never changes"]],
  ["alpha", ["α", "the site's synonymous rate"]],
  ["beta", ["β", "its non-synonymous rate"]],
  ["q_positive", ["q of β > α", "the adjusted p-value for positive selection"]],
  [
    "profile_r_hat",
    ["R-hat of the profile", "1 where the chains agree on the site's preferences; the dashed line is the limit"],
  ],
  ["log_ne", ["log Ne"]],
  ["log_ne_centred", ["log Ne, less its mean over the tips"]],
  ["log_omega", ["log ω"]],
  ["log_omega_centred", ["log ω, less its mean over the tips"]],
  ["log_mutation_rate", ["log mutation rate"]],
  ["branch_length", ["branch length"]],
  ["branch_rate", ["rate of substitution"]],
  ["branch_ne", ["relative Ne"]],
  ["branch_omega", ["ω (dN/dS)"]],
  ["branch_omega0", ["ω₀ (predicted dN/dS)"]],
  ["branch_p_positive", ["P(ω > 1)"]],
]);

const term = (column) => TERMS.get(column)?.[0] ?? column;
const meaning = (column) => TERMS.get(column)?.[1];

// Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
const COLOUR = {
  blue: "#0072b2",
  orange: "#e69f00",
  green: "#009e73",
  purple: "#cc79a7",
  sky: "#56b4e9",
  red: "#d55e00",
  black: "#222222",
  grey: "#8c8c8c",
};
const seriesColour = (index) => Object.values(COLOUR)[index % Object.keys(COLOUR).length];

// Three significant digits, and all those before the point.
function shown(value) {
  if (Number.isNaN(value)) return "–";
  const size = Math.abs(value);
  if (size === Infinity) return value > 0 ? "∞" : "−∞";
  const digits =
    Number.isInteger(value) && size < 1e9 ? ",d" : size < 1e-3 || size >= 1e9 ? ".2e" : size >= 1000 ? ",.0f" : ".3r";
  return d3.format(digits)(value).replace(/^-/, "−");
}

const withInterval = ({ mean, low, high }) => shown(mean) + (low < high ? ` (${shown(low)} to ${shown(high)})` : "");
const percent = (share) => (Number.isNaN(share) ? "–" : `${(100 * share).toFixed(1)}%`);
const counted = (count, noun) => `${shown(count)} ${noun}${count === 1 ? "" : "s"}`;
const listed = (words) => new Intl.ListFormat("en-GB").format(words);
