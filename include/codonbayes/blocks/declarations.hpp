#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "codonbayes/core/option.hpp"
#include "codonbayes/core/sampler.hpp"

namespace codonbayes {

enum class Domain {
  kReal,
  kPositive,
  kSimplex,  ///< Given values are scaled to sum to 1.
};

/// Where the blocks of a model name their state, once. The schema, draws, checkpoints and `--set` all follow from it.
/// It keeps references into the blocks, so they must not move.
class Declarations {
 public:
  using Getter = std::function<std::vector<double>()>;
  using Setter = std::function<void(const std::vector<double>&)>;

  explicit Declarations(Arrays fixed) : fixed_(std::move(fixed)) {}
  Declarations(const Declarations&) = delete;
  Declarations& operator=(const Declarations&) = delete;

  void tree(std::string newick) { schema_.tree = std::move(newick); }
  void dimension(std::string name, std::vector<std::string> labels);

  /// Recorded at every draw and checkpointed. Returns whether it is free; if not, `values` now holds the user's.
  [[nodiscard]] bool parameter(Variable variable, std::span<double> values, Domain domain);
  /// Recorded at every draw.
  void derived(Variable variable, Getter getter);
  void derived_scalar(Variable variable, std::function<double()> getter);
  /// Recorded with the thinned states.
  void thinned(Variable variable, Getter getter);
  void constant(Variable variable, std::vector<double> values);
  /// Checkpointed only. Setters run in the order of their declarations.
  void hidden(std::string name, Getter getter, Setter setter);
  void hidden(std::string name, std::span<double> values);
  /// For a block that keeps values derived from its state.
  void on_restore(std::function<void()> refresh) { refreshers_.push_back(std::move(refresh)); }
  void acceptance(std::function<Acceptance()> getter) { acceptance_.push_back(std::move(getter)); }

  /// Refuses fixed values that no block has taken. Call it once all are declared.
  void refuse_unknown_fixed() const;

  [[nodiscard]] const Schema& schema() const { return schema_; }
  [[nodiscard]] Values draw() const { return collect(draw_); }
  [[nodiscard]] Values state() const { return collect(state_); }
  [[nodiscard]] std::vector<Acceptance> acceptance() const;
  [[nodiscard]] Arrays checkpoint() const;
  void restore(const Arrays& checkpoint);

 private:
  struct Saved {
    std::string name;
    Getter get;
    Setter set;
  };

  static Values collect(const std::vector<Getter>& getters);

  Arrays fixed_;
  Schema schema_;
  std::vector<std::string> parameters_;
  std::vector<Getter> draw_;
  std::vector<Getter> state_;
  std::vector<Saved> saved_;
  std::vector<std::function<void()>> refreshers_;
  std::vector<std::function<Acceptance()>> acceptance_;
};

/// A sampler that leaves to a model only its blocks and the order of their updates.
class DeclaredSampler : public Sampler {
 public:
  [[nodiscard]] const Schema& schema() const final { return declared_.schema(); }
  [[nodiscard]] Values draw() const final { return declared_.draw(); }
  [[nodiscard]] Values state() const final { return declared_.state(); }
  [[nodiscard]] std::vector<Acceptance> acceptance() const final { return declared_.acceptance(); }
  [[nodiscard]] Arrays checkpoint() const final { return declared_.checkpoint(); }
  void restore(const Arrays& checkpoint) final { declared_.restore(checkpoint); }

 protected:
  explicit DeclaredSampler(Arrays fixed) : declared_(std::move(fixed)) {}
  [[nodiscard]] Declarations& declared() { return declared_; }

 private:
  Declarations declared_;
};

/// Throws InputError if an option whose name has this prefix is not at its default, with why it must be and what else
/// the user can do.
void refuse_changed(const Settings& settings, const std::vector<Option>& options, std::string_view prefix,
                    const std::string& why, const std::string& otherwise);

/// One label for each letter.
[[nodiscard]] std::vector<std::string> letter_labels(std::string_view letters);

/// Checkpoints and run files hold every array as doubles.
template <typename To, typename Range>
[[nodiscard]] std::vector<To> vector_of(const Range& range) {
  std::vector<To> values;
  values.reserve(range.size());
  for (const auto value : range) values.push_back(static_cast<To>(value));
  return values;
}

}  // namespace codonbayes
