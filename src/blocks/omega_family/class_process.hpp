#pragma once

#include <algorithm>
#include <span>

#include "codonbayes/phylo/site_processes.hpp"
#include "codonbayes/process/neutral_rates.hpp"

namespace codonbayes {

/// The process of one class of sites, for lengths in substitutions per codon. `mean_rates` are those of the table.
inline void fill_class_process(const NeutralRates& rates, const ClassTable& table, std::span<const double> mean_rates,
                               int site_class, GroupProcess& process) {
  process.root = rates.frequencies;
  process.tables.clear();
  process.neutral_exit = 1e-6;
  for (const int place : table.sites[site_class].omega) {
    const double mean_rate = mean_rates[process.tables.size()];
    process.tables.push_back(rates.at(table.omegas[place] / mean_rate, table.alpha(place) / mean_rate));
    process.neutral_exit = std::max(process.neutral_exit, rates.flow(process.tables.back()));
  }
  process.least_relative_size = 1;
}

}  // namespace codonbayes
