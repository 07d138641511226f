// The substitutions to expect at each site and on each branch, if they were asked for.

section(
  "Substitutions",
  () => table("branch_substitutions"),
  (parent) => {
    const total = (kind) => shown(d3.sum(table("branch_substitutions").numbers(kind)));
    paragraph(
      parent,
      `Given the data, the tree is expected to hold ${total("synonymous")} synonymous and ` +
        `${total("nonsynonymous")} non-synonymous substitutions. A branch is named by the node below it, ` +
        "which is the last common ancestor of its two taxa.",
    );
    dataTable(parent, "branch-substitution-table", table("branch_substitutions"));
    foldedTable(parent, "By site", "site-substitution-table", table("site_substitutions"));
  },
);
