#pragma once

#include <functional>
#include <map>
#include <string>

namespace codonbayes {

inline constexpr const char* kReportFile = "report.html";

/// One page that needs no other file. It holds those of the files whose names end in `.tsv`, and its script draws each
/// section for which it finds the tables.
[[nodiscard]] std::string report_page(const std::map<std::string, std::string, std::less<>>& files);

}  // namespace codonbayes
