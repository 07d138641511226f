#include "settings_file.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "codonbayes/input/text_file.hpp"

namespace codonbayes {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaximumBytes = 1 << 20;
/// toml++ limits nested values, but recurses without bound on a key such as `a.a.a`.
constexpr std::ptrdiff_t kMaximumDots = 5000;

toml::table parse(std::string_view text, const fs::path& path) {
  if (text.size() > kMaximumBytes || std::ranges::count(text, '.') > kMaximumDots) {
    throw InputError({path}, fmt::format("a settings file can hold at most 1 MiB and {} dots", kMaximumDots),
                     "check the path given to --config");
  }
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw InputError({path, error.source().begin.line, error.source().begin.column},
                     fmt::format("this is not TOML: {}", error.description()),
                     "write lines such as chains = 4, keep-root = true or profiles = 'file.tsv'");
  }
}

std::string replaced(std::string_view name, char from, char to) {
  std::string result(name);
  std::ranges::replace(result, from, to);
  return result;
}

std::optional<OptionValue> single_value(const toml::node& node) {
  if (const auto* flag = node.as_boolean()) return flag->get();
  if (const auto* whole = node.as_integer()) return static_cast<long>(whole->get());
  if (const auto* real = node.as_floating_point()) return real->get();
  if (const auto* text = node.as_string()) return text->get();
  return std::nullopt;
}

/// None unless the node is a finite number or an array of them.
std::vector<double> numbers(const toml::node& node) {
  std::vector<double> values;
  const auto add = [&](const toml::node& element) {
    values.push_back(element.value_or<double>(NAN));
    return std::isfinite(values.back());
  };
  const bool all_numbers =
      node.is_array() ? std::all_of(node.as_array()->begin(), node.as_array()->end(), add) : add(node);
  return all_numbers ? values : std::vector<double>();
}

class Reader {
 public:
  Reader(const fs::path& path, std::span<const OptionSpec> known, std::vector<Fault>& faults)
      : path_(path), known_(known), faults_(faults) {}

  /// `prefix` is empty for the whole file, and `NAME.` for the table of a model.
  Choices read(const toml::table& scope, const std::string& prefix, std::span<const std::string> models) && {
    for (const auto& [key, node] : scope) {
      const toml::table* table = node.as_table();
      if (key == "set" && table != nullptr) {
        for (const auto& [name, values] : *table) add_fixed(name, values);
      } else if (key == "prior" && table != nullptr) {
        for (const auto& [name, value] : *table) add_option("prior-", name, value);
      } else if (table != nullptr) {
        if (prefix.empty() && std::ranges::count(models, key.str()) > 0) continue;
        refuse(key, fmt::format("there is no table [{}{}]", prefix, key.str()),
               prefix.empty() ? nearest_or(key, models, "the tables are [set], [prior] and one for each model")
                              : fmt::format("a model's tables are [{0}set] and [{0}prior]", prefix));
      } else if (key == "set") {
        refuse(key, "set must be a table", "write [set], and under it lines such as NAME = 0.1");
      } else if (key == "model" && !prefix.empty()) {
        refuse_misplaced(key, prefix.substr(0, prefix.size() - 1));
      } else {
        add_option("", key, node);
      }
    }
    return std::move(choices_);
  }

 private:
  [[nodiscard]] Location location(const toml::key& key) const { return {path_, key.source().begin.line}; }

  void refuse(const toml::key& key, std::string cause, std::string remedy) {
    faults_.push_back({location(key), std::move(cause), std::move(remedy)});
  }

  [[nodiscard]] const OptionSpec* find(std::string_view name) const {
    const auto found = std::ranges::find(known_, replaced(name, '_', '-'), &OptionSpec::name);
    return found == known_.end() ? nullptr : &*found;
  }

  /// TOML puts every line below `[table]` into that table, which is easy to miss.
  void refuse_misplaced(const toml::key& key, std::string_view table) {
    refuse(key, fmt::format("{} is an option, but it stands in the table [{}]", key.str(), table),
           "move it above the first table");
  }

  void refuse_unknown(const std::string& prefix, const toml::key& key) {
    if (find(key) != nullptr) return refuse_misplaced(key, "prior");
    std::vector<std::string> names;
    for (const OptionSpec& spec : known_) {
      if (spec.name.starts_with(prefix)) names.push_back(spec.name.substr(prefix.size()));
    }
    refuse(key, fmt::format("there is no {} '{}'", prefix.empty() ? "option" : "prior", key.str()),
           nearest_or(replaced(key, '_', '-'), names, "see --help for the names; fixed values go under [set]"));
  }

  void add_option(const std::string& prefix, const toml::key& key, const toml::node& node) {
    const OptionSpec* spec = find(prefix + std::string(key));
    if (spec == nullptr) return refuse_unknown(prefix, key);
    auto value = single_value(node);
    if (!value) {
      return refuse(key, fmt::format("{} cannot be a list, a table, a date or a time of day", key.str()),
                    "give one value, as on the command line but with text in quotes");
    }
    if (auto* text = std::get_if<std::string>(&*value);
        text != nullptr && !text->empty() && spec->kind == Kind::kPath) {
      *text = path_.parent_path() / *text;
    }
    if (!choices_.options.emplace(spec->name, Located<OptionValue>{*value, location(key)}).second) {
      refuse(key, fmt::format("{} is given twice", spec->name), "leave one out");
    }
  }

  void add_fixed(const toml::key& key, const toml::node& node) {
    if (find(key) != nullptr) return refuse_misplaced(key, "set");
    const std::vector<double> values = numbers(node);
    if (values.empty()) {
      refuse(key, fmt::format("{} is not a number or a list of numbers", key.str()),
             "write it as in 0.1 or [0.1, 0.2, 0.3, 0.4], without quotes");
    } else if (!choices_.fixed.emplace(replaced(key, '-', '_'), Located<std::vector<double>>{values, location(key)})
                    .second) {
      refuse(key, fmt::format("{} is set twice", key.str()), "leave one out");
    }
  }

  const fs::path& path_;
  std::span<const OptionSpec> known_;
  std::vector<Fault>& faults_;
  Choices choices_;
};

}  // namespace

fs::path supplied_folder() {
  std::error_code unknown;
  return (fs::read_symlink("/proc/self/exe", unknown).parent_path() / CODONBAYES_DATA_FROM_BIN).lexically_normal();
}

fs::path find_settings_file(const std::string& name) {
  fs::path given = name;
  if (given.has_parent_path() || (fs::exists(given) && !fs::is_directory(given))) return given;

  const fs::path folder = supplied_folder() / "configs";
  std::set<std::string> supplied;
  std::error_code no_folder;
  for (const auto& entry : fs::directory_iterator(folder, no_folder)) {
    if (entry.path().extension() != ".toml") continue;
    if (entry.path().stem() == name || entry.path().filename() == name) return entry.path();
    supplied.insert(entry.path().stem());
  }
  throw InputError(
      {name}, "there is no such settings file",
      fmt::format("give its path, or name one that comes with the program: {}", fmt::join(supplied, ", ")));
}

SettingsFile read_settings_file(const fs::path& path, std::span<const OptionSpec> known,
                                std::span<const std::string> models, std::vector<Fault>& faults) {
  return read_settings_text(read_text_file(path), path, known, models, faults);
}

SettingsFile read_settings_text(std::string_view text, const fs::path& path, std::span<const OptionSpec> known,
                                std::span<const std::string> models, std::vector<Fault>& faults) {
  const toml::table document = parse(text, path);
  SettingsFile file{Reader(path, known, faults).read(document, "", models), {}};
  for (const std::string& model : models) {
    if (const toml::table* table = document[model].as_table()) {
      file.by_model[model] = Reader(path, known, faults).read(*table, model + '.', models);
    }
  }
  return file;
}

}  // namespace codonbayes
