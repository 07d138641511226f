#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "options/command.hpp"

namespace codonbayes {

inline constexpr std::string_view kAutoModel = "auto";
// The endings of the names of the fits that test a clock.
inline constexpr std::string_view kNoClock = "-no-clock";
inline constexpr std::string_view kGlobalClock = "-global-clock";
inline constexpr std::string_view kUncalibrated = "-uncalibrated";
/// In place of `kNoClock`, where the clock cannot be fitted without its calibrations.
inline constexpr std::string_view kNoClockOrAges = "-no-clock-or-ages";

/// One maximum to find.
struct FitJob {
  enum class Role {
    kAsked,
    kClockTest,  ///< An asked model under another clock.
    kCandidate,  ///< Of `--model auto`.
  };

  std::string name;
  const Model* model;
  Settings settings;
  Arrays fixed;
  std::vector<Nesting> nestings = {};
  Role role = Role::kAsked;
  std::string start = {};    ///< An earlier job whose estimates are a good start.
  std::string options = {};  ///< What asks for this fit alone, unless it is asked.
  bool keeps_calibrations = true;

  [[nodiscard]] Analysis analysis(const Dataset& data) const;
};

/// Each job after its nulls. Every fault in the settings shows here, before anything is fitted.
[[nodiscard]] std::vector<FitJob> plan_fits(Request request, const Dataset& data);

}  // namespace codonbayes
