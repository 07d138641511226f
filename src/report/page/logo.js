// The sites' mean profiles as a sequence logo.

// Strokes within a square of 100. A font's letters would fill their boxes differently on each machine.
const LETTERS = {
  A: "M10 90L50 10L90 90M24 66H76",
  C: "M86 24A42 40 0 1 0 86 76",
  D: "M12 10V90H48A41 40 0 0 0 48 10Z",
  E: "M88 10H12V90H88M12 50H76",
  F: "M88 10H12V90M12 50H74",
  G: "M84 22A42 40 0 1 0 88 73V56H58",
  H: "M12 10V90M88 10V90M12 50H88",
  I: "M50 10V90M24 10H76M24 90H76",
  K: "M12 10V90M86 10L12 62M42 43L88 90",
  L: "M12 10V90H88",
  M: "M10 90V10L50 66L90 10V90",
  N: "M12 90V10L88 90V10",
  P: "M12 90V10H62A26 24 0 0 1 62 58H12",
  Q: "M11 50A39 39 0 0 0 89 50A39 39 0 0 0 11 50M58 62L90 90",
  R: "M12 90V10H62A25 22 0 0 1 62 54H12M54 54L88 90",
  S: "M84 22C70 4 14 4 14 30C14 56 88 42 88 69C88 96 28 96 12 76",
  T: "M10 10H90M50 10V90",
  V: "M10 10L50 90L90 10",
  W: "M9 10L29 90L50 30L71 90L91 10",
  Y: "M10 10L50 54L90 10M50 54V90",
};
const CHEMISTRY = [
  ["aliphatic", COLOUR.black, "AILMV"],
  ["aromatic", COLOUR.purple, "FWY"],
  ["polar", COLOUR.green, "NQST"],
  ["basic", COLOUR.blue, "HKR"],
  ["acidic", COLOUR.red, "DE"],
  ["C, G and P", COLOUR.orange, "CGP"],
];
const LOGO = { columns: 50, rows: 4, height: 96, gap: 50 };
const letterColour = (letter) => CHEMISTRY.find(([, , letters]) => letters.includes(letter))[1];

function drawLogo(blank, profiles, first, inBits) {
  const letters = profiles.columns.slice(1);
  const last = Math.min(profiles.rows.length, first + LOGO.columns * LOGO.rows - 1);
  const starts = d3.range(first, last + 1, LOGO.columns);
  const most = inBits ? Math.log2(letters.length) : 1;
  const svg = blank(
    30 + starts.length * (LOGO.height + LOGO.gap),
    `Sites ${first} to ${last} of ${shown(profiles.rows.length)}. A letter's height is the amino acid's ` +
      (fact("profiles") ? "given preference" : "posterior mean preference") +
      (inBits ? ", times the information of the site's profile." : "; a site's preferences sum to 1.") +
      " Below each site is its commonest amino acid in the alignment. The two can differ: a preference is a fitness, " +
      "and frequencies also depend on mutation and on the number of codons." +
      (fact("profiles") ? "" : " Where the data say little, a site's profile is close to those of the other sites."),
  );
  legend(svg, TRACK.left, 10, CHEMISTRY);
  starts.forEach((start, row) => {
    const top = 30 + row * (LOGO.height + LOGO.gap);
    const x = d3.scaleLinear([start - 0.5, start + LOGO.columns - 0.5], [TRACK.left + 4, TRACK.right]);
    const y = d3.scaleLinear([0, most], [top + LOGO.height, top]);
    const sites = d3.range(start, Math.min(last + 1, start + LOGO.columns));
    const step = x(1) - x(0);
    leftAxis(svg, y, TRACK.left, inBits ? "bits" : "preference", y.ticks(2));
    bottomAxis(
      svg,
      d3.scaleLinear([start - 0.5, sites.at(-1) + 0.5], [x(start - 0.5), x(sites.at(-1) + 0.5)]),
      y(0) + 17,
      "",
      sites.filter((site) => site % 5 === 0 || sites.length < 5),
    );
    label(svg, TRACK.left - 2, y(0) + 10, "observed", "end")
      .attr("font-size", 10)
      .attr("dx", -16);
    const glyphs = svg
      .append("g")
      .attr("fill", "none")
      .attr("stroke-width", 19)
      .attr("stroke-linecap", "round")
      .attr("stroke-linejoin", "round");
    for (const site of sites) {
      const shares = d3.zip(letters, profiles.rows[site - 1].slice(1).map(number)).sort((a, b) => a[1] - b[1]);
      const total = inBits ? most + d3.sum(shares, ([, share]) => share * Math.log2(share)) : 1;
      const stack = glyphs.append("g").attr("data-site", site);
      let sum = 0;
      for (const [letter, share] of shares) {
        sum += share * total;
        const height = y(0) - y(share * total);
        if (height < 0.4) continue;
        stack
          .append("path")
          .attr("d", LETTERS[letter])
          .attr("stroke", letterColour(letter))
          .attr(
            "transform",
            `translate(${at(x(site - 0.47), y(sum))})scale(${(step * 0.0094).toFixed(4)},${(height / 100).toFixed(4)})`,
          );
      }
      const [, commonest, frequency] = table("residues").rows[site - 1];
      label(svg, x(site), y(0) + 9, commonest, "middle")
        .attr("font-size", 11)
        .attr("class", "residue");
      hoverArea(svg, x(site - 0.5), top, step, LOGO.height, () => [
        siteName(table("sites") ?? profiles, site - 1),
        commonest === "?"
          ? "no codon is known"
          : `observed: ${commonest} in ${percent(number(frequency))} of the sequences`,
        ...shares
          .slice(-6)
          .reverse()
          .map(([letter, share]) => `${letter}: ${shown(share)}`),
      ]);
    }
  });
}

section(
  "Amino-acid preferences",
  () => table("profiles"),
  (parent) => {
    const profiles = table("profiles");
    const page = LOGO.columns * LOGO.rows;
    const { controls, blank } = figure(parent, "logo-figure");
    const paging = profiles.rows.length > page ? controls : d3.select(null);
    let [first, inBits] = [1, false];
    const start = labelled(paging, "From site", "input")
      .attr("type", "number")
      .attr("min", 1)
      .on("change", () => show(Math.round(start.property("value"))));
    const previous = button(paging, "Previous", () => show(first - page));
    const next = button(paging, "Next", () => show(first + page));
    function show(site) {
      first = Math.max(1, Math.min(profiles.rows.length, site));
      start.property("value", first);
      previous.property("disabled", first === 1);
      next.property("disabled", first + page > profiles.rows.length);
      drawLogo(blank, profiles, first, inBits);
    }
    if (!paging.empty()) siteEvents.on("zoom", show);
    chooser(
      controls,
      "Height",
      ["preference", "information"],
      (name) => name,
      (name) => {
        inBits = name === "information";
        show(first);
      },
    );
  },
);
