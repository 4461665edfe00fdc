// Gazebo's messages and transport, as bytes. Their own Python bindings are not there on every install.
#include <google/protobuf/descriptor.pb.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <gz/transport/Node.hh>

namespace py = pybind11;
using gz::transport::Node;
using std::string;
using Unlocked = py::call_guard<py::gil_scoped_release>;

// A node waits for Gazebo's threads as it goes, and they may be waiting for Python's lock.
struct DeleteUnlocked {
  void operator()(Node *node) const {
    py::gil_scoped_release unlocked;
    delete node;
  }
};

static Node *MakeNode(const string &partition) {
  gz::transport::NodeOptions options;
  if (!partition.empty()) options.SetPartition(partition);
  return new Node(options);
}

static bool Subscribe(Node &node, const string &topic, const string &type, const py::function &function) {
  const std::shared_ptr<py::function> callback(new py::function(function), [](py::function *held) {
    py::gil_scoped_acquire lock;
    delete held;
  });
  py::gil_scoped_release unlocked;
  return node.SubscribeRaw(topic, [callback](const char *data, size_t size, const auto &) {
    py::gil_scoped_acquire lock;
    try {
      (*callback)(py::bytes(data, size));
    } catch (py::error_already_set &error) {
      error.discard_as_unraisable("a Gazebo subscription");
    }
  }, type);
}

static std::optional<py::bytes> Request(Node &node, const string &service, const string &request,
                                        const string &type, const string &replyType, unsigned milliseconds) {
  string reply;
  bool answered, succeeded = false;
  {
    py::gil_scoped_release unlocked;
    answered = node.RequestRaw(service, request, type, replyType, milliseconds, reply, succeeded);
  }
  if (answered && succeeded) return py::bytes(reply);
  return std::nullopt;
}

void BindTransport(py::module_ &m) {
  const auto *pool = google::protobuf::DescriptorPool::generated_pool();
  m.def("file_of_message", [pool](const string &name) -> std::optional<string> {
    if (const auto *type = pool->FindMessageTypeByName(name)) return string(type->file()->name());
    return std::nullopt;
  });
  m.def("describe_file", [pool](const string &name) {
    google::protobuf::FileDescriptorProto description;
    if (const auto *file = pool->FindFileByName(name)) file->CopyTo(&description);
    return py::bytes(description.SerializeAsString());
  });
  // Local to this module, so that a program may import Gazebo's own bindings as well.
  py::class_<Node::Publisher>(m, "Publisher", py::module_local())
      .def("publish", &Node::Publisher::PublishRaw, Unlocked());
  py::class_<Node, std::unique_ptr<Node, DeleteUnlocked>>(m, "Node", py::module_local())
      .def(py::init(&MakeNode))
      .def("advertise", [](Node &node, const string &topic, const string &type) {
        return node.Advertise(topic, type);
      }, Unlocked())
      .def("subscribe", Subscribe)
      .def("unsubscribe", [](Node &node, const string &topic) { return node.Unsubscribe(topic); }, Unlocked())
      .def("request", Request);
}
