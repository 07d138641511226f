"""Opens a run in ArviZ 1.0 or later, and prints its diagnostics. Given a table of --compare, it also prints LOO.

Usage: python example_arviz.py RUN.h5 [DIR/MODEL/log_likelihood.tsv]
"""
# mypy: disable-error-code="import"

import sys

import arviz as az
import numpy as np

run = az.from_netcdf(sys.argv[1])
names = ["tree_length", "branch_length"]
table = az.summary(run, var_names=names, round_to="none")
# parameters.tsv takes the tails at 5% and 95%, which is not ArviZ's default.
tails = az.ess(run, var_names=names, method="tail", prob=(0.05, 0.95))
table["ess_tail"] = np.concatenate([tails[name].values.ravel() for name in names])
print(table.to_csv(sep="\t"))

if len(sys.argv) > 2:
    rows = np.loadtxt(sys.argv[2], skiprows=1)  # The columns are the chain, the draw, and then the sites.
    by_chain = rows.reshape(int(rows[-1, 0]), -1, rows.shape[1])
    data = az.from_dict({"posterior": {"draw_number": by_chain[:, :, 1]},
                         "log_likelihood": {"sites": by_chain[:, :, 2:]}})
    loo = az.loo(data, pointwise=True, reff=1)  # The states are thinned, and count as independent.
    print(f"elpd\t{loo.elpd}\nelpd_se\t{loo.se}\np_loo\t{loo.p}\nmax_k\t{float(loo.pareto_k.max())}")
