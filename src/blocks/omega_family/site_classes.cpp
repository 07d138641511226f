#include "site_classes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace codonbayes {
namespace {

/// All but the branches' own omegas.
ParameterList class_parameters(const OmegaModel& model) {
  ParameterList list = model.parameters;
  list.scalars.erase(list.scalars.begin(), list.scalars.begin() + model.branch_omegas);
  return list;
}

}  // namespace

SiteClasses::SiteClasses(Declarations& declared, const OmegaModel& model, const Arrays& fixed, const Settings& settings,
                         std::size_t sites, NamedValues& values)
    : model_(model),
      values_(values),
      omega_varies_(model.branch_omegas == 0),
      prior_(class_parameters(model), fixed, settings, std::get<double>(settings.at("prior-weight-shape"))),
      point_(prior_.size()),
      walk_(declared, "class_walk", prior_.size() + (omega_varies_ ? 1 : 0)),
      site_class_(sites) {
  declared.hidden("class_point", point_);
  declared.hidden(
      "site_class", [this] { return vector_of<double>(site_class_); },
      [this](const std::vector<double>& saved) { site_class_ = vector_of<int>(saved); });
}

void SiteClasses::refresh() {
  prior_.decode(point_, values_);
  table_ = model_.classes(values_);
}

// All sites start in the fastest class, in which any first history is possible.
void SiteClasses::start(Stream& stream) {
  const std::vector<NamedValues>& starts = model_.starts;
  const NamedValues near = starts.empty() ? NamedValues() : starts[stream.below(static_cast<int>(starts.size()))];
  std::ranges::copy(prior_.start_near(near, stream), point_.begin());
  refresh();
  int fastest = 0;
  double highest = 0;
  for (int one = 0; one < std::ssize(table_.sites); ++one) {
    const double speed = table_.omegas[table_.sites[one].omega.front()] * table_.alpha(one);
    if (table_.sites[one].weight == 0 || speed < highest) continue;
    fastest = one;
    highest = speed;
  }
  std::ranges::fill(site_class_, fastest);
}

void SiteClasses::draw_from_prior(Stream& stream) {
  std::ranges::copy(prior_.draw(stream), point_.begin());
  refresh();
  std::vector<double> weights;
  for (const auto& one : table_.sites) weights.push_back(one.weight);
  for (int& one : site_class_) one = stream.pick(weights);
}

double SiteClasses::update(const ClassedHistories& given, RateStatistic tree_prior, Step step, Stream& stream) {
  if (table_.sites.size() == 1) return 1;
  SiteTotals sites(given, omega_varies_);
  // The walk's last coordinate is the logarithm of the tree's time, which means the same from one round to the next.
  const double log_time = std::log(std::accumulate(given.times.begin(), given.times.end(), 0.0));
  const auto log_stretch = [&](const Point& point) { return omega_varies_ ? point.back() - log_time : 0; };
  const Walker::LogDensity log_density = [&](const Point& point) {
    const double prior = prior_.log_density(point);
    if (std::isinf(prior)) return prior;
    prior_.decode(point, values_);
    const double stretch = log_stretch(point);
    return prior + tree_prior.events * stretch - tree_prior.exposure * std::exp(stretch) +
           sites.log_likelihood(model_.classes(values_), stretch);
  };
  Point point = point_;
  if (omega_varies_) point.push_back(log_time);
  Walker walker(std::move(point), log_density);

  const bool seeks = step.iteration == 8 || step.iteration == 16 || step.iteration == 32;
  if (step.adapting && seeks && prior_.has_rival_classes()) seek_best_mode(walker, log_density, stream);
  walk_.sweep(walker, step.adapting, stream);
  for (int sweep = 0; sweep < (prior_.has_rival_classes() ? 4 : 1); ++sweep) roam(walker, stream);

  std::copy_n(walker.point().begin(), point_.size(), point_.begin());
  refresh();
  sites.log_likelihood(table_, log_stretch(walker.point()));
  std::vector<double> odds(table_.sites.size());
  for (std::size_t site = 0; site < site_class_.size(); ++site) {
    for (int one = 0; one < std::ssize(odds); ++one) odds[one] = sites.class_odds()[one][site];
    site_class_[site] = stream.pick(odds);
  }
  return std::exp(log_stretch(walker.point()));
}

void SiteClasses::roam(Walker& walker, Stream& stream) const {
  for (std::size_t place = 0; place < prior_.size(); ++place) walker.leap(place, stream);
  for (int move = 0; move < 3; ++move) {
    if (Point moved = walker.point(); prior_.transfer(moved, step_of_any_size(stream), stream))
      walker.offer(std::move(moved), stream);
    if (Point moved = walker.point(); prior_.jump_selection(moved, stream)) walker.offer(std::move(moved), stream);
    if (Point moved = walker.point(); prior_.shuffle_classes(moved, stream)) walker.offer(std::move(moved), stream);
  }
}

void SiteClasses::seek_best_mode(Walker& walker, const Walker::LogDensity& log_density, Stream& stream) const {
  constexpr int kSweeps = 40;
  for (const NamedValues& near : model_.starts) {
    Point point = prior_.start_near(near, stream);
    point.push_back(walker.point().back());
    Walker rival(point, log_density);
    for (std::size_t move = 0; move < kSweeps * point.size(); ++move) rival.leap(move % point.size(), stream);
    if (rival.log_density() > walker.log_density()) walker = rival;
  }
}

std::vector<double> SiteClasses::mean_given(const ClassedHistories& given, std::span<const double> of_class) const {
  SiteTotals sites(given, omega_varies_);
  sites.log_likelihood(table_, 0);
  std::vector<double> means(site_class_.size());
  for (std::size_t site = 0; site < means.size(); ++site) {
    double total = 0;
    for (int one = 0; one < std::ssize(of_class); ++one) {
      means[site] += sites.class_odds()[one][site] * of_class[one];
      total += sites.class_odds()[one][site];
    }
    means[site] /= total;
  }
  return means;
}

}  // namespace codonbayes
