// The few things that Gazebo's own Python bindings cannot reach. Python decides how they are used.
#include <pybind11/functional.h>
#include <pybind11/stl.h>

#include <gz/common/SignalHandler.hh>
#include <gz/msgs/serialized.pb.h>
#include <gz/msgs/serialized_map.pb.h>
#include <gz/sim/SdfEntityCreator.hh>
#include <gz/sim/Server.hh>
#include <gz/sim/ServerConfig.hh>
#include <gz/sim/Util.hh>
#include <gz/sim/components/Model.hh>
#include <gz/sim/components/Name.hh>
#include <gz/sim/components/PhysicsCmd.hh>
#include <gz/sim/components/World.hh>
// Including a component registers it. Gazebo itself knows these only once a system that uses them has loaded.
#include <gz/sim/components/SemanticLabel.hh>
#include <gz/sim/components/VisualCmd.hh>

#include "contacts.hh"

namespace py = pybind11;
using Ecm = gz::sim::EntityComponentManager;
using Entities = std::vector<Entity>;

void BindTransport(py::module_ &);

// Sets one component of many entities, from its serialized form, creating either as needed.
// None removes the component. Unlike the service control/state, this leaves pause and reset alone.
void Write(Ecm &ecm, uint64_t type, const Entities &entities,
           std::optional<std::vector<std::string>> values, bool urgent) {
  if (values && values->size() != entities.size()) throw py::value_error("one value per entity is needed");
  google::protobuf::Arena arena;
  auto &state = *google::protobuf::Arena::Create<gz::msgs::SerializedStateMap>(&arena);
  state.set_has_one_time_component_changes(urgent);
  for (size_t i = 0; i < entities.size(); ++i) {
    if (!values && !ecm.HasEntity(entities[i])) continue;
    auto &entity = (*state.mutable_entities())[entities[i]];
    entity.set_id(entities[i]);
    auto &component = (*entity.mutable_components())[type];
    component.set_type(type);
    if (values) component.set_component(std::move((*values)[i]));
    else component.set_remove(true);
  }
  ecm.SetState(state);
}

std::map<Entity, py::bytes> Read(const Ecm &ecm, uint64_t type, const std::unordered_set<Entity> &entities) {
  std::map<Entity, py::bytes> values;
  const auto state = ecm.State(entities, {type});
  for (const auto &entity : state.entities())
    for (const auto &component : entity.components())
      if (!component.remove()) values[entity.id()] = component.component();
  return values;
}

// This component has no serialized form, so `Write` cannot set it.
void WritePhysicsCommand(Ecm &ecm, Entity world, const std::string &message) {
  ecm.ComponentDefault<components::PhysicsCmd>(world)->Data().ParseFromString(message);
}

// The models created, and those marked for removal, in this iteration.
std::pair<Entities, Entities> ModelChanges(const Ecm &ecm) {
  Entities created, removed;
  auto into = [](Entities &list) {
    return [&list](const Entity &entity, const components::Model *) { return list.push_back(entity), true; };
  };
  ecm.EachNew<components::Model>(into(created));
  ecm.EachRemoved<components::Model>(into(removed));
  return {created, removed};
}

// Returns a function that creates this model again, with its systems and sensors, as it is placed now.
std::optional<py::cpp_function> Respawner(Ecm &ecm, gz::sim::EventManager &events, Entity model) {
  auto description = ecm.ComponentData<components::ModelSdf>(model);
  if (!description) return std::nullopt;
  description->SetName(ecm.Component<components::Name>(model)->Data());
  const auto pose = gz::sim::worldPose(model, ecm);
  return py::cpp_function([&ecm, &events, pose, description = *description](Entity world) {
    gz::sim::SdfEntityCreator creator(ecm, events);
    const Entity copy = creator.CreateEntities(&description);
    creator.SetParent(copy, world);
    ecm.SetComponentData<components::Pose>(copy, pose);
    return copy;
  });
}

// Returns a function that tells how many contacts of customised collisions there were since its last call.
py::cpp_function ContactCounter(gz::sim::EventManager &events) {
  auto count = std::make_shared<size_t>(0);
  auto connection = events.Connect<gz::sim::events::CollectContactSurfaceProperties>(
      [count](const auto &...) { ++*count; });
  return py::cpp_function([count, connection] { return std::exchange(*count, 0); });
}

// Has the server load those of its default systems whose class, such as `Physics`, is not among `named`.
void AddDefaultSystems(gz::sim::ServerConfig &config, const std::set<std::string> &named) {
  for (const auto &system : gz::sim::loadPluginInfo()) {
    const std::string &name = system.Plugin().Name();
    if (!named.count(name.substr(name.rfind(':') + 1))) config.AddPlugin(system);
  }
}

// The last signal that went to Gazebo's handler, or 0. The first call installs that handler.
int TakeSignal() {
  static std::atomic<int> last;
  [[maybe_unused]] static const bool listens =
      (new gz::common::SignalHandler)->AddCallback([](int number) { last = number; });
  return last.exchange(0);
}

// Makes an embedded server load our system, render without a display, and leave pacing to its caller.
void Embed(gz::sim::ServerConfig &config, const std::string &library) {
  config.AddPlugin({"*", "world", sdf::Plugin(library, "sim3d::Actors", "<embedded>1</embedded>")});
  config.SetHeadlessRendering(true);
  config.SetUpdateRate(1e12);
}

PYBIND11_MODULE(_native, m) {
  m.attr("GAZEBO_VERSION") = py::make_tuple(GZ_SIM_MAJOR_VERSION, GZ_SIM_MINOR_VERSION, GZ_SIM_PATCH_VERSION);
  BindTransport(m);
  m.def("knows_component", [](uint64_t type) { return components::Factory::Instance()->HasType(type); });
  m.def("world_pose", [](const Ecm &ecm, Entity entity) { return gz::sim::worldPose(entity, ecm); });
  m.def("respawner", Respawner);
  m.def("declares_model", [](const Ecm &ecm, Entity world, const std::string &name) {
    return ecm.Component<components::WorldSdf>(world)->Data().ModelNameExists(name);
  });
  m.def("add_default_systems", AddDefaultSystems);
  m.def("contact_counter", ContactCounter);
  m.def("take_signal", TakeSignal);
  m.def("write", Write);
  m.def("write_physics_command", WritePhysicsCommand);
  m.def("read", Read);
  m.def("create", [](Ecm &ecm, size_t count) {
    Entities entities(count);
    for (Entity &entity : entities) entity = ecm.CreateEntity();
    return entities;
  });
  m.def("skip_ids", [](Ecm &ecm, Entity last) { ecm.SetEntityCreateOffset(last); });
  m.def("remove", [](Ecm &ecm, const Entities &entities) {
    for (Entity entity : entities)
      if (ecm.HasEntity(entity)) ecm.RequestRemoveEntity(entity);
  });
  m.def("model_changes", ModelChanges);
  m.def("embed", Embed);
  m.def("iterate_paused", [](gz::sim::Server &server) { return server.RunOnce(true); },
        py::call_guard<py::gil_scoped_release>());
  m.def("is_paused", [](const gz::sim::Server &server) { return server.Paused(); });
  py::class_<Contacts>(m, "Contacts")
      .def(py::init<Ecm &, gz::sim::EventManager &>())
      .def("describe", &Contacts::Describe, py::arg("collision"), py::arg("owner"), py::arg("probe"),
           py::arg("ours") = false, py::arg("scripted") = false, py::arg("reports") = false,
           py::arg("friction") = 0.0, py::arg("restitution") = 0.0, py::arg("family") = gz::sim::kNullEntity,
           py::arg("centre") = Contacts::Triple{}, py::arg("judge") = py::none())
      .def("forget", &Contacts::Forget)
      .def("changes", [](Contacts &contacts, double duration) {
        auto [points, began, ended, forces] = contacts.Changes(duration);
        return std::tuple(points, began, ended, std::vector<py::bytes>(forces.begin(), forces.end()));
      });
}
