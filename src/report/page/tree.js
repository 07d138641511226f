// The tree, coloured by any quantity of its nodes or branches.

const MOST_NAMED_TIPS = 1000;

// Nodes come in preorder, so nothing here recurses.
function layOut(topology, nodes, branches) {
  const ages = nodes?.withIntervals().includes("age") ? nodes.estimates("age") : undefined;
  const lengths = branches?.has("branch_length")
    ? [0, ...branches.numbers("branch_length")]
    : topology.numbers("length");
  const all = topology.records().map((row, index) => ({
    index,
    name: row.node,
    mark: +row.mark,
    above: +row.parent,
    children: [],
    age: ages?.[index],
    length: lengths[index],
  }));
  for (const node of all) {
    node.parent = all[node.above];
    node.parent?.children.push(node);
    node.depth = ages ? -node.age.mean : node.parent ? node.parent.depth + (node.length || 0) : 0;
  }
  const tips = all.filter((node) => node.children.length === 0);
  tips.forEach((tip, row) => Object.assign(tip, { row, first: tip, last: tip }));
  for (const node of all.filter(({ children }) => children.length > 0).reverse()) {
    const [first, last] = [node.children[0], node.children.at(-1)];
    Object.assign(node, { row: (first.row + last.row) / 2, first: first.first, last: last.last });
  }
  return { all, tips, dated: ages !== undefined };
}

// Each with its estimates by node. The most telling come first.
function treeQuantities(nodes, branches) {
  const of = (data, onNodes) =>
    (data?.withIntervals() ?? []).map((column) => {
      const estimates = data.estimates(column).map((one) => (/p_positive$/.test(column) ? { mean: one.mean } : one));
      return { column, onNodes, estimates: onNodes ? estimates : [{ mean: NaN }, ...estimates] };
    });
  const order = ({ column }) => (/^branch_(ne|omega)$/.test(column) ? 0 : /^(age|branch_length)$/.test(column) ? 2 : 1);
  return [...of(branches, false), ...of(nodes, true)].sort((a, b) => order(a) - order(b));
}

// Draws the key, and returns the colour of a value.
function colourKey(svg, { column, estimates, onNodes }) {
  const extent = d3.extent(estimates, ({ mean }) => mean);
  const isRatio = !onNodes && /^branch_(ne|omega)/.test(column) && extent[0] > 0 && extent[1] > 10 * extent[0];
  const place = (isRatio ? d3.scaleLog() : d3.scaleLinear()).domain(extent).range([20, 320]);
  for (const step of d3.range(100)) box(svg, 20 + 3 * step, 22, 3.5, 10, ramp(step / 99));
  const sparse = (tick) => (extent[1] > 100 * extent[0] ? /^1/ : /^[125]/).test(tick.toExponential(0));
  bottomAxis(svg, place, 32, "", isRatio ? place.ticks().filter(sparse) : place.ticks(5));
  label(svg, 20, 10, shortened(term(column), WIDTH - 40)).attr("font-weight", "bold");
  return (value) => (Number.isFinite(value) ? ramp(Math.max(0, Math.min(1, (place(value) - 20) / 300))) : COLOUR.grey);
}

function drawTree(blank, { all, tips, dated }, quantities, shade, withBars, caption) {
  const named = tips.length <= MOST_NAMED_TIPS;
  const step = named ? (tips.length > 40 ? 13 : 18) : 2000 / tips.length;
  const marks = shade ? [] : [...new Set(all.map(({ mark }) => mark))].sort(d3.ascending);
  const top = shade ? 70 : marks.length > 1 ? 36 : 14;
  const bottom = top + tips.length * step;
  const svg = blank(
    bottom + 44,
    caption +
      (dated && withBars ? " Grey bars are the 95% credible intervals of the ages." : "") +
      (named ? "" : " The tips are too many to name.") +
      (shade?.onNodes ? " A dot has its node's value, and a branch the mean of its two ends." : ""),
  );
  const room = named ? Math.min(300, widest(tips.map(({ name }) => name))) : 0;
  const depths = all.flatMap(({ depth, age }) => (dated && withBars ? [depth, -age.high] : [depth]));
  const x = d3.scaleLinear(d3.extent(depths), [20, WIDTH - room - 20]);
  const y = (node) => top + node.row * step;
  const unit = (name) => variableNamed(name)?.unit;
  if (dated) bottomAxis(svg, x.copy().domain(x.domain().map((depth) => -depth)), bottom, `age (unit: ${unit("age")})`);
  else bottomAxis(svg, x, bottom, unit("branch_length") ?? lengthUnit());

  const markColour = (mark) => (mark === 0 ? COLOUR.black : mark === 1 ? COLOUR.red : seriesColour(mark - 2));
  if (marks.length > 1)
    legend(
      svg,
      20,
      12,
      marks.map((mark) => [mark === 0 ? "background" : `marked #${mark}`, markColour(mark)]),
    );
  const colour = shade && colourKey(svg, shade);
  const value = (node) => shade.estimates[node.index].mean;
  const branchColour = (node) =>
    !shade ? markColour(node.mark) : colour(shade.onNodes ? (value(node) + value(node.parent)) / 2 : value(node));
  if (dated && withBars) {
    const bars = all.map((node) => segment(x(-node.age.high), y(node), x(-node.age.low), y(node)));
    stroke(svg, bars.join(""), "#d0d0d0", Math.min(8, step * 0.6));
  }
  const pathOf = (node) =>
    node.parent
      ? `M${at(x(node.parent.depth), y(node.parent))}V${y(node)}H${x(node.depth)}`
      : `M${at(x(node.depth), y(node))}h-6`;
  if (!named) {
    const byColour = d3.nest().key(branchColour).entries(all.slice(1));
    for (const { key, values } of byColour) stroke(svg, values.map(pathOf).join(""), key, 0.7);
    return;
  }
  const groups = svg.append("g").selectAll("g").data(all).join("g").attr("class", "branch");
  groups.each(function (node) {
    const group = d3.select(this);
    if (node.parent)
      stroke(group, pathOf(node), branchColour(node), shade ? 2.6 : 1.4).attr("stroke-linecap", "square");
    if (shade?.onNodes) dot(group, x(node.depth), y(node), 3.8, colour(value(node)));
    if (node.children.length === 0)
      label(group, x(node.depth) + 7, y(node), shortened(node.name, room + 1)).attr("font-size", step > 13 ? 12 : 11);
    stroke(group, pathOf(node), "transparent", 10).attr("class", "interactive");
  });
  onHover(groups, (node) => [
    node.children.length === 0 ? node.name : `Ancestor of ${node.first.name} and ${node.last.name}`,
    ...(quantities.length === 0 && node.parent ? [`branch length: ${shown(node.length)}`] : []),
    ...quantities
      .filter(({ estimates }) => !Number.isNaN(estimates[node.index].mean))
      .map(({ column, estimates }) => `${term(column)}: ${withInterval(estimates[node.index])}`),
  ]);
}

const rootNote = ({ all, dated }) =>
  dated || all[0].children.length === 2 ? "" : " The tree is unrooted: where it starts on the left means nothing.";

section(
  "Tree",
  () => table("tree"),
  (parent) => {
    const [nodes, branches] = [table("nodes"), table("branches")];
    const tree = layOut(table("tree"), nodes, branches);
    const quantities = treeQuantities(nodes, branches);
    const shades = quantities.filter(({ column }) => !/^(age|branch_length)$/.test(column));
    const { controls, blank } = figure(parent, "tree-figure");
    let [shade, withBars] = [undefined, true];
    const draw = () =>
      drawTree(
        blank,
        tree,
        quantities,
        shade,
        withBars,
        `The given topology, with posterior mean ${tree.dated ? "ages" : "branch lengths"}` +
          `${shade ? `, coloured by the posterior mean of ${term(shade.column)}` : ""}.${rootNote(tree)}`,
      );
    chooser(
      controls,
      "Colour by",
      shades,
      ({ column }) => term(column),
      (chosen) => draw((shade = chosen)),
    );
    if (tree.dated) toggle(controls, "Intervals of ages", withBars, (checked) => draw((withBars = checked)));
    if (branches) foldedTable(parent, "All branches", "branch-table", branches);
    if (nodes) foldedTable(parent, "All nodes", "node-table", nodes);
  },
);

section(
  "Tree",
  () => table("fits"),
  (parent) => {
    const { controls, blank } = figure(parent, "tree-figure");
    const models =
      ranking()?.texts("model") ??
      fittedModels().sort((a, b) => number(fittedValue(a, "AIC")) - number(fittedValue(b, "AIC")));
    chooser(
      controls,
      "Model",
      models,
      (model) => model,
      (model) => {
        const tree = layOut(table(`${model}/tree`));
        drawTree(
          blank,
          tree,
          [],
          undefined,
          false,
          `The given topology, with the branch lengths of ${model}.${rootNote(tree)}`,
        );
      },
    );
  },
);
