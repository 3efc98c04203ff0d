#include "tuner/search/learn.hpp"

#include <algorithm>
#include <cmath>

namespace vectune {
namespace {

// Each hyperparameter has a log-normal prior, and stays within a factor of its centre.
constexpr double prior_variance = 1.5;
constexpr double widest_factor = 50;

std::vector<double*> entries(Hyperparameters& shape) {
  std::vector<double*> all{&shape.shared, &shape.own};
  for (Sensitivity& parameter : shape.parameters) {
    all.push_back(&parameter.change);
    all.push_back(&parameter.step);
  }
  return all;
}

/// The gradient of the log marginal likelihood, in the logarithm of each hyperparameter.
Hyperparameters gradient(const Hyperparameters& shape, const std::vector<Datum>& data) {
  const Covariance covariance(shape, data);
  const Triangle lower = cholesky(covariance.of_data(data));
  const Triangle precision = inverse(lower);
  const Vector weights = solve(lower, residuals(data));

  Hyperparameters slope{std::vector<Sensitivity>(shape.parameters.size()), 0, 0};
  for (std::size_t i = 0; i < data.size(); ++i) {
    const double diagonal = (weights[i] * weights[i] - precision[i][i]) / 2;
    slope.shared += diagonal * shape.shared;
    slope.own += diagonal * shape.own;

    Vector pulls = covariance.similarity(data[i].point, i);
    for (std::size_t j = 0; j < i; ++j) {
      pulls[j] *= weights[i] * weights[j] - precision[i][j];
      slope.shared += pulls[j];
    }
    for (std::size_t p = 0; p < slope.parameters.size(); ++p) {
      const int index = data[i].point[p];
      float changes = 0;
      float steps = 0;
      for (std::size_t j = 0; j < i; ++j) {
        const int ranks = std::abs(index - data[j].point[p]);
        changes += pulls[j] * static_cast<float>(std::min(ranks, 1));
        steps += pulls[j] * static_cast<float>(ranks);
      }
      slope.parameters[p].change -= changes * shape.parameters[p].change;
      slope.parameters[p].step -= steps * shape.parameters[p].step;
    }
  }
  return slope;
}

}  // namespace

Hyperparameters prior_shape(const std::vector<Parameter>& parameters) {
  const auto varies = [](const Parameter& parameter) { return parameter.values.size() > 1; };
  const auto count = std::max<std::ptrdiff_t>(std::ranges::count_if(parameters, varies), 1);
  // Divided, so that two random points are about as alike however many parameters there are.
  const double share = 1.5 / static_cast<double>(count);
  Hyperparameters shape{.shared = 1, .own = 0.05};
  for (const Parameter& parameter : parameters) {
    const auto ranks = static_cast<double>(parameter.values.size()) - 1;
    shape.parameters.push_back(ranks > 1 && parameter.ordered()
                                   ? Sensitivity{share / 2, share / ranks}
                                   : Sensitivity{share, 0});
  }
  return shape;
}

// Rprop: each entry moves by a stride of its own, which grows while its slope keeps its sign. It
// needs no line search, so a step costs one factorisation.
Hyperparameters learn_shape(const Hyperparameters& prior, Hyperparameters start,
                            const std::vector<Datum>& data, int steps) {
  constexpr double first_stride = 0.4;
  Hyperparameters centre = prior;
  const std::vector<double*> centres = entries(centre);
  const std::vector<double*> values = entries(start);
  std::vector<double> strides(values.size());
  for (int step = 0; step < steps; ++step) {
    Hyperparameters slope = gradient(start, data);
    const std::vector<double*> slopes = entries(slope);
    for (std::size_t k = 0; k < values.size(); ++k) {
      if (*centres[k] == 0) continue;
      const double uphill = *slopes[k] - std::log(*values[k] / *centres[k]) / prior_variance;
      const double growth = uphill * strides[k] > 0 ? 1.2 : 0.5;
      strides[k] = std::copysign(step == 0 ? first_stride : strides[k] * growth, uphill);
      *values[k] = std::clamp(*values[k] * std::exp(strides[k]), *centres[k] / widest_factor,
                              *centres[k] * widest_factor);
    }
  }
  return start;
}

}  // namespace vectune
