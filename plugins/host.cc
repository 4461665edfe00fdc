// The system that an embedded server loads, or a user's world names. It hands every call to Python.
// Gazebo's PythonSystemLoader would do, were it not that it hangs when `gz sim` also opens its window.
#include <csignal>
#include <cstdlib>
#include <gz/plugin/Register.hh>
#include <gz/sim/System.hh>
#include <iostream>
#include <mutex>
#include <pybind11/pybind11.h>
#include <unistd.h>

namespace py = pybind11;
using namespace gz::sim;

struct Sim3dActors : System, ISystemConfigure, ISystemConfigurePriority, ISystemPreUpdate, ISystemUpdate,
                     ISystemReset {
  ~Sim3dActors() override { Call("shutdown"); }
  PriorityType ConfigurePriority() override { return 1; }  // after physics
  void Configure(const Entity &world, const std::shared_ptr<const sdf::Element> &settings,
                 EntityComponentManager &ecm, EventManager &events) override {
    embedded = settings->HasElement("embedded");
    Call("configure", world, settings, &ecm, &events);
  }
  void PreUpdate(const UpdateInfo &info, EntityComponentManager &ecm) override {
    // Not sooner: gz-sim 8 forgets a signal that comes before it runs.
    if (std::exchange(mustStop, false)) std::raise(SIGINT);
    Call("pre_update", info, &ecm);
  }
  void Update(const UpdateInfo &info, EntityComponentManager &ecm) override { Call("update", info, &ecm); }
  void Reset(const UpdateInfo &info, EntityComponentManager &ecm) override { Call("reset", info, &ecm); }

  // With a window, `gz sim` steps in a second thread, while the first only waits, holding Python's lock.
  static void MakeFirstThreadLetGo() {
    std::signal(SIGRTMAX, [](int) { if (PyGILState_Check()) PyEval_SaveThread(); });
    tgkill(getpid(), getpid(), SIGRTMAX);
  }

  template <typename... Arguments>
  void Call(const char *method, const Arguments &...arguments) {
    if (host.is_none()) return;
    if (!embedded && !PyGILState_Check() && gettid() != getpid()) std::call_once(once, MakeFirstThreadLetGo);
    py::gil_scoped_acquire lock;
    try {
      if (!host) host = py::module_::import("sim3d_actor.cli.plugin").attr("get_host")(embedded).release();
      if (!host.is_none()) host.attr(method)(arguments...);
    } catch (const py::error_already_set &error) {
      std::cerr << "sim3d: " << std::string(py::str(error.value())) << std::endl;
      host = Py_None;
      // The world must not run on without its actors, nor `gz sim` end as if all were well.
      mustStop = !embedded;
      if (mustStop) std::atexit([] { std::fflush(nullptr), std::_Exit(EXIT_FAILURE); });
    }
  }

  py::handle host;  // None if there is nothing to do
  std::once_flag once;
  bool embedded = false, mustStop = false;
};

GZ_ADD_PLUGIN(Sim3dActors, System, ISystemConfigure, ISystemConfigurePriority, ISystemPreUpdate,
              ISystemUpdate, ISystemReset)
GZ_ADD_PLUGIN_ALIAS(Sim3dActors, "sim3d::Actors")
