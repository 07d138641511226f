#pragma once

#include <functional>
#include <string>

#include "scanner.hpp"
#include "sequences.hpp"
#include "source.hpp"

namespace codonbayes {

[[nodiscard]] bool is_nexus(const Source& source);

/// Calls `read(block, command, scanner)` for each command, with both names in lower case and the scanner after the
/// command's name. What `read` leaves before the command's `;` is passed over.
void for_each_command(Source& source,
                      const std::function<void(const std::string&, const std::string&, Scanner&)>& read);

[[nodiscard]] Sequences parse_nexus_sequences(Source& source);

}  // namespace codonbayes
