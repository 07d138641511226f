#include "codonbayes/input/profile_list.hpp"

#include "codonbayes/input/text_file.hpp"
#include "tables.hpp"

namespace codonbayes {

std::vector<Profile> read_profile_list(const std::filesystem::path& path, Notices& notices) {
  Source source(path.string(), read_text_file(path));
  std::vector<Profile> profiles = parse_profiles(source, std::nullopt, notices);
  source.throw_faults();
  return profiles;
}

}  // namespace codonbayes
