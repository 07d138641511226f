// The distribution of fitness effects, of new mutations and of substitutions.

const EFFECTS = [
  ["deleterious", "deleterious", COLOUR.red],
  ["nearly_neutral", "nearly neutral", COLOUR.grey],
  ["beneficial", "beneficial", COLOUR.blue],
];

const percentWithInterval = ({ mean, low, high }) => `${percent(mean)} (${percent(low)} to ${percent(high)})`;

function drawEffects(svg, left, column, title) {
  const bins = table("dfe");
  const [lows, highs, shares] = [bins.numbers("low"), bins.numbers("high"), bins.estimates(column)];
  const limit = highs.at(-2);
  const [top, bottom] = [56, 250];
  // The two open bins stand apart from the others.
  const x = d3.scaleLinear([-limit - 3, limit + 3], [left, left + 385]);
  const y = scaleOver([0, ...shares.map(({ mean, high }) => 100 * Math.max(mean, high))], [bottom, top]);
  const panel = svg.append("g").attr("data-column", column);
  label(panel, left, 36, title).attr("font-weight", "bold");
  leftAxis(panel, y, left, "% of amino-acid changes");
  bottomAxis(panel, x, bottom, "scaled selection coefficient S", [-6, -2, 0, 2, 6]);
  shares.forEach((share, bin) => {
    const [low, high] = [lows[bin], highs[bin]];
    const open = low === -Infinity ? `< ${shown(high)}` : high === Infinity ? `> ${shown(low)}` : "";
    const start = low === -Infinity ? high - 2 : high === Infinity ? low + 1 : low;
    const [middle, width] = [x(start + 0.5), x(1) - x(0) - 2];
    const colour = EFFECTS[high <= -2 ? 0 : low >= 2 ? 2 : 1][2];
    const height = bottom - y(100 * share.mean);
    box(panel, middle - width / 2, bottom - height, width, height, colour).attr("class", "bar");
    stroke(panel, segment(middle, y(100 * share.low), middle, y(100 * share.high)), COLOUR.black);
    if (open) label(panel, middle, bottom + 13, open, "middle").attr("font-size", FONT.size - 1);
    hoverArea(panel, middle - width / 2, top, width, bottom - top, () => [
      open ? `S ${open}` : `S from ${shown(low)} to ${shown(high)}`,
      percentWithInterval(share),
    ]);
  });
}

section(
  "Fitness effects",
  () => table("dfe"),
  (parent) => {
    const shares = table("dfe_shares");
    const [mutations, substitutions] = [shares.estimates("mutations"), shares.estimates("substitutions")];
    paragraph(
      parent,
      `Of new non-synonymous mutations, ${percent(mutations[0].mean)} are deleterious, ${percent(mutations[1].mean)} ` +
        `nearly neutral and ${percent(mutations[2].mean)} beneficial. Of those that are fixed, ` +
        `${percent(substitutions[1].mean)} are nearly neutral.`,
    );
    const svg = figure(parent, "effects-figure").blank(
      296,
      "Posterior means and 95% credible intervals, over all sites at equilibrium. S is 4 Ne s in a diploid. " +
        "Substitutions are symmetric because at equilibrium each change is undone as often as it is made, " +
        "so a beneficial one is a repair and no sign of adaptation.",
    );
    const ranges = ["S < −2", "−2 ≤ S ≤ 2", "S > 2"];
    legend(svg, 70, 10, EFFECTS.map(([, name, colour], row) => [`${name} (${ranges[row]})`, colour]));
    drawEffects(svg, 70, "mutations", "New mutations");
    drawEffects(svg, 540, "substitutions", "Substitutions");
    const rows = EFFECTS.map(([, name], row) => [
      name,
      ...[mutations[row], substitutions[row]].map(percentWithInterval),
    ]);
    dataTable(parent, "effect-table", new Table(["effect", "new mutations", "substitutions"], rows));
  },
);
