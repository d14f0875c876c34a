#include "wireloom/snn/models/registry.h"

#include <algorithm>
#include <functional>

#include "wireloom/base/text.h"
#include "wireloom/snn/connect/draw.h"
#include "wireloom/snn/dtb/population.h"
#include "wireloom/snn/models/point_group.h"
#include "wireloom/snn/models/point_models.h"
#include "wireloom/snn/models/sources.h"

namespace wireloom::snn {
namespace {

/// The parameters of a population of point neurons.
class PointPopulation : public NeuronModel {
 protected:
  PointPopulation(Population population, const ModelContext& context,
                  std::vector<ModelSchema::Parameter> schema, std::string_view voltage,
                  std::string_view current)
      : population_(std::move(population)), context_(context), schema_(std::move(schema)) {
    for (const auto& [name, value] : population_.parameters) {
      if (!value.is_constant() && name != voltage && name != current) shared_ = false;
    }
  }

  [[nodiscard]] std::vector<double> values(std::string_view name,
                                           std::span<const std::uint32_t> members) const {
    const auto entry = std::ranges::find(schema_, name, &ModelSchema::Parameter::name);
    return parameter_values(population_, name, entry->default_value, context_.seed, members);
  }

  /// Visits the first member alone if all have the same dynamics.
  void for_each_parameters(std::span<const std::uint32_t> members,
                           const std::function<void(const Parameters&)>& visit) const {
    if (shared_) members = members.first(1);
    std::vector<std::vector<double>> columns;
    columns.reserve(schema_.size());
    for (const auto& parameter : schema_) columns.push_back(values(parameter.name, members));
    std::vector<double> row(columns.size());
    for (std::size_t i = 0; i < members.size(); ++i) {
      for (std::size_t k = 0; k < row.size(); ++k) row[k] = columns[k][i];
      visit(Parameters(population_, schema_, row, context_.dt_ms,
                       shared_ ? Parameters::kAllNeurons : members[i]));
    }
  }

  [[noreturn]] void fail(std::string_view message) const { population_.origin.fail(message); }
  [[nodiscard]] bool shares_dynamics() const { return shared_; }

 private:
  Population population_;
  ModelContext context_;
  std::vector<ModelSchema::Parameter> schema_;
  bool shared_ = true;
};

template <typename Model, typename Real, bool kVariant>
class PointModel final : public PointPopulation {
 public:
  using Dynamics = typename Model::template Dynamics<Real, kVariant>;

  PointModel(const Population& population, const ModelContext& context)
      : PointPopulation(population, context, Model::parameters(), Model::kVoltage,
                        Model::kCurrent) {
    // Most faults show in the first neuron, before anything is built.
    const std::uint32_t first = 0;
    if (population.size > 0) PointModel::make_group({&first, 1}).reset();
  }

  [[nodiscard]] InputShape input_shape() const override { return {Dynamics::kPorts, 1}; }

  [[nodiscard]] double bytes_per_neuron() const override {
    return (Dynamics::kVariables + 1) * sizeof(Real) + 4 +
           (shares_dynamics() ? 0 : sizeof(Dynamics));
  }

  [[nodiscard]] std::unique_ptr<NeuronGroup> make_group(
      std::span<const std::uint32_t> members) const override {
    auto group = std::make_unique<PointGroup<Real, Dynamics>>();
    for_each_parameters(members, [&](const Parameters& p) { group->dynamics.emplace_back(p); });
    for (auto& variable : group->variables) variable.resize(members.size());
    group->refractory.resize(members.size());
    const std::vector<double> current = values(Model::kCurrent, members);
    group->current.assign(current.begin(), current.end());
    if (!std::ranges::all_of(group->current, [](Real pa) { return std::isfinite(pa); })) {
      fail(std::string(Model::kCurrent) + " is too large for this precision");
    }
    group->one_current = std::ranges::min(current) == std::ranges::max(current);
    const std::vector<double> voltage = values(Model::kVoltage, members);
    for (std::size_t i = 0; i < members.size(); ++i) {
      group->variables[0][i] = voltage[i] - group->dynamics[shares_dynamics() ? 0 : i].rest_mv;
    }
    return group;
  }
};

template <typename Model, typename Real>
std::shared_ptr<const NeuronModel> make_variant(const Population& population,
                                                const ModelContext& context) {
  const NeuronModel* model = nullptr;
  if (Model::variant(population)) {
    model = new PointModel<Model, Real, true>(population, context);
  } else {
    model = new PointModel<Model, Real, false>(population, context);
  }
  return std::shared_ptr<const NeuronModel>(model);
}

template <typename Model>
ModelType point_type(const char* name) {
  return {{name, Model::parameters()}, [](const Population& population, const ModelContext& c) {
            return c.precision == Precision::kSingle ? make_variant<Model, float>(population, c)
                                                     : make_variant<Model, double>(population, c);
          }};
}

const std::vector<ModelType>& model_types() {
#define WIRELOOM_POINT_TYPE(name) point_type<name::Model>(#name),
  static const std::vector<ModelType> types = {
      WIRELOOM_FOR_EACH_POINT_MODEL(WIRELOOM_POINT_TYPE)  //
      poisson_source_type(),
      spike_source_type(),
      dtb::model_type(),
  };
#undef WIRELOOM_POINT_TYPE
  return types;
}

}  // namespace

std::vector<ModelSchema> model_schemas() {
  std::vector<ModelSchema> schemas;
  for (const ModelType& type : model_types()) schemas.push_back(type.schema);
  return schemas;
}

std::shared_ptr<const NeuronModel> make_model(const Population& population,
                                              const ModelContext& context) {
  for (const ModelType& type : model_types()) {
    if (type.schema.name == population.model) return type.make(population, context);
  }
  population.origin.fail("there is no model " + quote_excerpt(population.model));
}

}  // namespace wireloom::snn
