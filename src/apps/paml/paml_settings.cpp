#include "paml_settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "codonbayes/input/control_file.hpp"
#include "codonbayes/input/load_parts.hpp"

namespace codonbayes {
namespace {

namespace fs = std::filesystem;

/// What the values of a setting become. Other values are refused.
using Meanings = std::map<int, std::string>;

/// Settings that change no result are simply never read: noisy, verbose, method, Small_Diff, getSE, commonkappa, and
/// the starting values. The defaults are PAML's.
class PamlTranslation {
 public:
  explicit PamlTranslation(const fs::path& path) : path_(path), file_(read_control_file(path)) {}

  EquivalentCommand command() && {
    refuse_unless_at_most("ndata", 1, "put each alignment in a file of its own, and use 'codonbayes batch'");
    refuse_unless_zero("bootstrap", "alignments are not resampled; --compare-trees gives RELL support");
    const bool is_yn00 = has_any({"weighting", "commonf3x4", "commonkappa"}) || (named("yn00") && !has("treefile"));
    const bool is_codeml =
        has("seqtype") ? whole("seqtype") >= 1 && whole("seqtype") <= 3
                       : named("codeml") || named("aaml") ||
                             has_any({"CodonFreq", "NSsites", "aaRatefile", "omega", "fix_omega", "aaDist", "estFreq"});
    const bool is_codon = is_codeml && whole("seqtype", 2) == 1;
    const bool is_pairwise = is_yn00 || (is_codon && whole("runmode") == -2);
    if (!is_pairwise)
      refuse_unless_zero("runmode", "only 0, for given trees, and -2, for pairs of coding sequences, are offered");

    add({is_pairwise ? "pairwise" : "fit", alignment_ = input("seqfile")});
    if (is_pairwise) {
      is_yn00 ? yn00() : pairs_by_likelihood();
    } else {
      add({tree_ = input("treefile")});
      marks_ = highest_marks(tree_);
      is_codon ? codon_model() : is_codeml ? amino_acid_model() : nucleotide_model();
      on_trees(is_codeml ? "in.codeml" : "in.baseml");
    }
    if (!faults_.empty()) {
      std::ranges::stable_sort(faults_, {}, [](const Fault& fault) { return fault.where.line; });
      throw InputError(std::move(faults_));
    }
    const fs::path out = has("outfile") ? first_word("outfile") : "";
    command_.output = as_argument((out.has_filename() ? out : path_.stem()).string()) +
                      (is_pairwise ? ".codonbayes.tsv" : ".codonbayes");
    return std::move(command_);
  }

 private:
  void yn00() {
    refuse_unless_zero("weighting", "paths are weighted equally; set it to 0, or use the method ml");
    refuse_unless_zero("commonf3x4", "frequencies come from each pair; set it to 0");
    add({"--methods", "ng86,lwl85,lwl85m,lpb93,yn00", "--complete-sites"});
    genetic_code();
  }

  void pairs_by_likelihood() {
    add({"--methods", "ng86,ml", "--complete-sites"});
    add({"--frequencies", meaning("CodonFreq", 0, {{0, "equal"}, {1, "f1x4"}, {2, "f3x4"}, {3, "f61"}})});
    for (const char* name : {"NSsites", "estFreq", "hkyREV", "aaDist", "Mgene"}) {
      if (std::string_view(name) != "Mgene" || !genes_of(Alphabet::kCodon).empty())
        refuse_unless_zero(name, "pairs are fitted with one kappa and one omega; set it to 0");
    }
    refuse_codon_gamma();
    if (whole("fix_kappa") != 0) add({"--fix-kappa", spelt(number("kappa", 1))});
    if (whole("fix_omega") != 0) add({"--fix-omega", spelt(number("omega", 2.1))});
    genetic_code();
  }

  void codon_model() {
    refuse_unless_zero("aaDist", "omega cannot depend on the amino acids; CodonFreq = 6 gives each a fitness");
    refuse_unless_zero("NShmm", "classes of omega are independent across sites; set it to 0");
    refuse_codon_gamma();
    const int form = whole("CodonFreq");
    const std::string omega = "omega" + gene_of_fixed_omega();
    if (form == 6 || form == 7) {
      add({"--model", form == 6 ? "fmutsel0" : "fmutsel"});
      for (const char* name : {"model", "NSsites"})
        refuse_unless_zero(name, "FMutSel has one omega; set it to 0, or CodonFreq to 5 or less");
      if (whole("estFreq") != 0) add({"--fitness", "estimated"});
      fix("omega", omega, 2.1);
    } else {
      whole("model") == 0 ? site_models(omega) : branch_model();
      const Meanings frequencies{{0, "equal"}, {1, "f1x4"}, {2, "f3x4"}, {3, "f61"}, {4, "f1x4"}, {5, "f3x4"}};
      add({"--frequencies", meaning("CodonFreq", 0, frequencies)});
      if (form >= 4) add({"--rate-form", "mg"});
      if (form != 0) refuse_unless_zero("estFreq", "these frequencies are always counted; set it to 0");
    }
    if (whole("hkyREV") != 0) {
      add({"--nucleotide-model", "gtr"});
      refuse_unless_zero("fix_kappa", "with hkyREV there is no kappa; set it to 0");
    }
    fix("kappa", "kappa", 1);
    genetic_code();
    genes(Alphabet::kCodon, "exchangeabilities,omega");
  }

  /// Where the genes share the lengths but not omega, codeml fixes that of the last gene alone. Returns its suffix.
  std::string gene_of_fixed_omega() {
    if (whole("fix_omega") == 0 || whole("Mgene") < 3) return "";
    const std::vector<Partition> all = genes_of(Alphabet::kCodon);
    if (all.size() < 2) return "";
    if (whole("model") != 0 || number("NSsites", 0) != 0)
      refuse("fix_omega", "with this Mgene it is for model = 0 and NSsites = 0; name the gene's omega with --set");
    return '[' + all.back().name + ']';
  }

  void site_models(const std::string& single_omega) {
    const Meanings names{{0, "m0"}, {1, "m1a"}, {2, "m2a"}, {3, "m3"}, {7, "m7"}, {8, "m8"}, {22, "m2a-rel"}};
    const std::vector<double> numbers = has("NSsites") ? file_.at("NSsites").numbers : std::vector{0.0};
    std::vector<std::string> models;
    for (const double value : numbers) models.push_back(meaning_of("NSsites", value, names));
    if (models.size() > 1) {  // codeml then ignores ncatG.
      add({"--model", fmt::format("{}", fmt::join(models, ","))});
      refuse_unless_zero("fix_omega", "codeml too takes it for one model only; set it to 0");
      return;
    }
    const std::string& model = models.front();
    const bool is_null = model == "m8" && whole("fix_omega") != 0 && number("omega", 2.1) == 1;
    add({"--model", is_null ? "m8a" : model});
    if (model == "m0") fix("omega", single_omega, 2.1);
    if (model.starts_with("m2a")) fix("omega", "omega2", 2.1);
    if (model == "m8" && !is_null) fix("omega", "omega_s", 2.1);
    if (model == "m3" || (model == "m1a" && number("omega", 2.1) != 1))
      refuse_unless_zero("fix_omega", fmt::format("it cannot say which omega of {} is meant; use --set", model));
    const int classes = model == "m3" ? 3 : 10;
    if ((model == "m3" || model == "m7" || model == "m8") && whole("ncatG", 4) != classes)
      refuse("ncatG", fmt::format("{} has {} such classes; set ncatG = {}", model, classes, classes));
  }

  void branch_model() {
    const std::string kind = meaning("model", 0, {{0, ""}, {1, "free-ratio"}, {2, "branch"}, {3, "clade"}});
    if (has("NSsites") && file_.at("NSsites").numbers.size() > 1) {
      refuse("NSsites", "a list is for model = 0 alone");
    } else if (kind == "free-ratio") {
      add({"--model", kind});
      refuse_unless_zero("NSsites", "model = 1 has no classes of sites; set it to 0");
      refuse_unless_zero("fix_omega", "fix a branch's omega with --set omega_NODE=X");
    } else if (kind == "clade") {
      add({"--model", meaning("NSsites", 0, {{2, "clade-c"}, {3, "clade-d"}})});
      if (whole("NSsites") == 3 && whole("ncatG", 4) != 3)
        command_.notices.emplace_back("Clade model D has three classes whatever ncatG is, as in PAML 4.10.");
      fix_last_class("omega2_foreground");
    } else if (kind == "branch" && meaning("NSsites", 0, {{0, kind}, {2, ""}}) == kind) {
      add({"--model", kind});
      fix_last_class("omega_foreground");
    } else if (whole("fix_omega") != 0 && number("omega", 2.1) == 1) {
      add({"--model", "branch-site-a-null"});
    } else {
      add({"--model", "branch-site-a"});
      fix("omega", "omega2", 2.1);
    }
  }

  void fix_last_class(const std::string& parameter) {
    if (whole("fix_omega") == 0 || marks_.empty()) return;
    if (std::ranges::count(marks_, marks_.front()) < std::ssize(marks_))
      refuse("fix_omega", "the trees differ in their last class of branches; give them in separate files");
    fix("omega", parameter + (marks_.front() > 1 ? std::to_string(marks_.front()) : ""), 2.1);
  }

  void amino_acid_model() {
    refuse_unless_zero("NSsites", "it is for codons; set it to 0, or seqtype to 1");
    const Meanings kinds{{0, "poisson"}, {1, "poisson"}, {2, "matrix"}, {3, "matrix"}, {9, "aa-gtr"}};
    const std::string kind = meaning("model", 3, kinds);
    kind == "matrix" ? empirical_matrix() : add({"--model", kind});
    if (whole("model", 3) == 1 || whole("model", 3) == 3) add({"--state-frequencies", "observed"});
    if (whole("seqtype", 2) == 3) genetic_code();
    gamma_rates();
    genes(Alphabet::kAminoAcid, "exchangeabilities");
  }

  void empirical_matrix() {
    const std::map<std::string, std::string> built_in{
        {"dayhoff.dat", "dayhoff"}, {"jones.dat", "jtt"}, {"wag.dat", "wag"}, {"lg.dat", "lg"}};
    const std::string written = has("aaRatefile") ? first_word("aaRatefile") : "jones.dat";
    const auto own = built_in.find(written.substr(written.find_last_of("/\\") + 1));
    if (own == built_in.end() || (has("aaRatefile") && !found("aaRatefile").empty())) {
      add({"--model", "aa-matrix", "--matrix", input("aaRatefile")});
      return;
    }
    add({"--model", own->second});
    command_.notices.push_back(fmt::format("The built-in matrix {} stands in for {}.", own->second, own->first));
  }

  void nucleotide_model() {
    refuse_unless_zero("seqtype", "codeml takes 1, 2 or 3, and baseml 0");
    refuse_unless_zero("nparK", "rates across sites can only be gamma-distributed; set it to 0");
    refuse_unless_at_most("nhomo", 1, "all branches have the same frequencies and kappa; set it to 0 or 1");
    const Meanings names{{0, "jc69"},  {1, "k80"}, {2, "f81"},  {3, "f84"},
                         {4, "hky85"}, {5, "t92"}, {6, "tn93"}, {7, "gtr"}};
    const std::string model = meaning("model", 0, names);
    add({"--model", model});
    if (whole("nhomo") == 1 && model != "jc69" && model != "k80") add({"--state-frequencies", "estimated"});
    if (std::set<std::string>{"k80", "f84", "hky85", "t92"}.contains(model)) fix("kappa", "kappa", 5);
    if (has("icode") && whole("RateAncestor") != 0)
      refuse("icode", "ancestors of nucleotides ignore the reading frame; remove it, or use a codon model");
    gamma_rates();
    genes(Alphabet::kNucleotide, "exchangeabilities");
  }

  [[nodiscard]] bool has_gamma() { return whole("fix_alpha", 1) == 0 || number("alpha", 0) != 0; }

  void refuse_codon_gamma() {
    if (!has_gamma()) return;
    refuse(whole("fix_alpha", 1) == 0 ? "fix_alpha" : "alpha",
           "codon models have no gamma rates; set fix_alpha = 1 and alpha = 0, and see --synonymous-classes");
  }

  void gamma_rates() {
    if (!has_gamma()) return;
    add({"--gamma", std::to_string(whole("ncatG", 4))});
    if (whole("fix_alpha", 1) != 0) add({"--set", "alpha=" + spelt(number("alpha", 0))});
    if (whole("fix_rho", 1) == 0 || number("rho", 0) != 0) {
      refuse(whole("fix_rho", 1) == 0 ? "fix_rho" : "rho",
             "rates are independent across sites; set fix_rho = 1 and rho = 0");
    }
  }

  /// Option G in the header of the alignment gives the genes.
  void genes(Alphabet alphabet, const std::string& parameters) {
    const bool own_gamma = whole("Malpha") != 0 && has_gamma();
    if ((whole("Mgene") == 0 && whole("fix_rgene") == 0 && !own_gamma) || genes_of(alphabet).empty()) return;
    refuse_unless_zero("fix_rgene", "the genes' rates are estimated; set it to 0");
    const Meanings separate{{0, "rates"},
                            {1, "all,lengths"},
                            {2, "rates,frequencies"},
                            {3, "rates," + parameters},
                            {4, "rates,frequencies," + parameters}};
    add({"--separate", meaning("Mgene", 0, separate) + (own_gamma && whole("Mgene") != 1 ? ",gamma" : "")});
  }

  /// If the alignment cannot be read, the command itself will say why.
  [[nodiscard]] std::vector<Partition> genes_of(Alphabet alphabet) {
    try {
      Notices ignored;
      const int code = alphabet == Alphabet::kNucleotide ? 1 : ncbi_code();
      const InputFiles files{.alignment = alignment_, .alphabet = alphabet, .genetic_code = code, .mask_stops = true};
      return load_alignment_alone(files, ignored).partitions;
    } catch (const InputError&) {
      return {};
    }
  }

  void on_trees(const char* file_of_starts) {
    refuse_unless_zero("TipDate", "all tips are of the present; remove it");
    const std::string clock = meaning("clock", 0, {{0, ""}, {1, "global"}, {2, "local"}});
    if (!clock.empty()) add({"--clock", clock});
    if (!meaning("fix_blength", 0, {{-1, ""}, {0, ""}, {1, ""}, {2, "fixed"}}).empty()) add({"--fixed-lengths"});
    if (whole("cleandata") != 0) add({"--complete-sites"});
    if (whole("RateAncestor") != 0) add({"--ancestors"});
    if (marks_.size() > 1) add({"--compare-trees"});
    if (fs::exists(file_of_starts))
      command_.notices.push_back(fmt::format("{} is not read. To fix a parameter, add --set.", file_of_starts));
  }

  int ncbi_code() {
    const Meanings ncbi{{0, "1"}, {1, "2"},  {2, "3"},  {3, "4"},  {4, "5"},  {5, "6"},
                        {6, "9"}, {7, "10"}, {8, "12"}, {9, "13"}, {10, "15"}};
    const std::string code = meaning("icode", 0, ncbi);
    return code.empty() ? 1 : std::stoi(code);
  }

  void genetic_code() {
    if (const int code = ncbi_code(); code != 1) add({"--genetic-code", std::to_string(code)});
  }

  void fix(const std::string& setting, const std::string& parameter, double otherwise) {
    if (whole("fix_" + setting) != 0) add({"--set", parameter + '=' + spelt(number(setting, otherwise))});
  }

  // Files.

  static std::string as_argument(const std::string& path) { return path.starts_with('-') ? "./" + path : path; }

  [[nodiscard]] std::string first_word(const char* name) const {
    const std::string& text = file_.at(name).text;
    return text.substr(0, text.find_first_of(" \t"));
  }

  /// PAML takes the first word, and looks from the current folder. Empty if there is no such file.
  [[nodiscard]] std::string found(const char* name) const {
    std::string from_windows = file_.at(name).text;
    std::ranges::replace(from_windows, '\\', '/');
    for (const fs::path& folder : {fs::path(), path_.parent_path()}) {
      for (const std::string& written : {file_.at(name).text, first_word(name), from_windows}) {
        std::error_code unreadable;
        if (!written.empty() && fs::is_regular_file(folder / written, unreadable)) return as_argument(folder / written);
      }
    }
    return "";
  }

  std::string input(const char* name) {
    std::string path = has(name) ? found(name) : "";
    if (!has(name)) {
      const Location whole_file{path_};
      faults_.push_back({whole_file, fmt::format("there is no {}", name), "add a line that names the file"});
    } else if (path.empty()) {
      faults_.push_back({file_.at(name).where, fmt::format("there is no {} {}", name, file_.at(name).shown()),
                         "give its path from the current folder, or from that of the control file"});
    }
    return path;
  }

  // Values.

  static std::string spelt(double value) { return fmt::format("{}", value); }

  [[nodiscard]] bool has(std::string_view name) const { return file_.contains(name); }
  [[nodiscard]] bool has_any(std::initializer_list<std::string_view> names) const {
    return std::ranges::any_of(names, [&](std::string_view name) { return has(name); });
  }
  [[nodiscard]] bool named(std::string_view program) const {
    return path_.filename().string().find(program) != std::string::npos;
  }

  [[nodiscard]] double number(const std::string& name, double otherwise) const {
    return has(name) ? file_.at(name).numbers.front() : otherwise;
  }

  int whole(const std::string& name, int otherwise = 0) {
    const double value = number(name, otherwise);
    if (value == std::floor(value) && std::abs(value) < 1e9) return static_cast<int>(value);
    refuse(name, "give a whole number");
    return otherwise;
  }

  std::string meaning(const std::string& name, int otherwise, const Meanings& meanings) {
    return meaning_of(name, number(name, otherwise), meanings);
  }

  std::string meaning_of(const std::string& name, double value, const Meanings& meanings) {
    std::vector<int> offered;
    for (const auto& [key, words] : meanings) {
      if (key == value) return words;
      offered.push_back(key);
    }
    refuse(name, fmt::format("with the other settings, it can be {}", fmt::join(offered, ", ")));
    return "";
  }

  void refuse_unless_zero(const std::string& name, const std::string& remedy) {
    if (number(name, 0) != 0 || (name == "NSsites" && has(name) && std::ranges::max(file_.at(name).numbers) != 0))
      refuse(name, remedy);
  }

  void refuse_unless_at_most(const std::string& name, int most, const std::string& remedy) {
    if (whole(name) > most) refuse(name, remedy);
  }

  void refuse(const std::string& name, const std::string& remedy) {
    if (!refused_.insert(name).second) return;
    const Location where = has(name) ? file_.at(name).where : Location{path_};
    const std::string setting = has(name) ? name + " = " + file_.at(name).shown() : "PAML's default for " + name;
    faults_.push_back({where, setting + " cannot be honoured", remedy});
  }

  void add(std::initializer_list<std::string> words) { command_.words.insert(command_.words.end(), words); }

  fs::path path_;
  ControlFile file_;
  EquivalentCommand command_;
  std::vector<Fault> faults_;
  std::set<std::string> refused_;
  std::string alignment_;
  std::string tree_;
  std::vector<int> marks_;  ///< The highest of each tree.
};

}  // namespace

EquivalentCommand equivalent_command(const fs::path& control_file) { return PamlTranslation(control_file).command(); }

}  // namespace codonbayes
