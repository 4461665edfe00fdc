// What happens where two collisions touch. Gazebo offers this hook to C++ only.
#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>
#include <vector>

#include <gz/sim/EntityComponentManager.hh>
#include <gz/sim/EventManager.hh>
#include <gz/sim/components/AngularVelocity.hh>
#include <gz/sim/components/Collision.hh>
#include <gz/sim/components/ContactSensorData.hh>
#include <gz/sim/components/LinearVelocity.hh>
#include <gz/sim/components/Pose.hh>
#include <gz/sim/physics/Events.hh>

namespace components = gz::sim::components;
using gz::math::Vector3d;
using gz::sim::Entity;

class Contacts {
 public:
  using Pair = std::pair<Entity, Entity>;

  Contacts(gz::sim::EntityComponentManager &ecm, gz::sim::EventManager &events) : ecm(ecm), events(events) {
    ListenLast();
  }

  // Gazebo calls listeners in the order in which they came. Ours adds to what others, such as a track, have set.
  void ListenLast() {
    wasCalled = false;
    connection = events.Connect<gz::sim::events::CollectContactSurfaceProperties>(
        [this](const Entity &a, const Entity &b, const Vector3d &point, auto /*force*/, auto normal,
               auto depth, size_t /*count*/, Params &params) {
          wasCalled = true;
          if (normal) OnContact(a, b, point, *normal, depth.value_or(0), params);
        });
  }

  // `probe` holds a pose that the collision moves with, and the velocities of that pose's origin.
  void Describe(Entity collision, Entity probe, bool ours, bool scripted, bool reports,
                double friction, double restitution, Entity family) {
    auto *pose = ecm.Component<components::WorldPose>(probe);
    surfaces[collision] = {
        ours, scripted, reports, friction, ours ? restitution : OwnRestitution(collision), family,
        pose ? &pose->Data() : &ecm.ComponentDefault<components::Pose>(probe)->Data(),
        &ecm.ComponentDefault<components::WorldLinearVelocity>(probe)->Data(),
        &ecm.ComponentDefault<components::WorldAngularVelocity>(probe)->Data()};
  }

  void Forget(Entity collision) { surfaces.erase(collision); }

  // The pairs that began and that ceased to touch in the physics step just run.
  auto Changes() {
    if (wasCalled) ListenLast();  // only then, since Gazebo frees old connections when it makes a call
    std::vector<Pair> ended;
    std::set_difference(before.begin(), before.end(), now.begin(), now.end(), std::back_inserter(ended));
    before = std::exchange(now, {});
    return std::pair(std::exchange(began, {}), ended);
  }

  // The points and forces, as a gz.msgs.Contacts, of a reporting collision that has begun to touch.
  std::string Take(Entity collision) {
    auto contacts = ecm.ComponentData<components::ContactSensorData>(collision);
    ecm.RemoveComponent<components::ContactSensorData>(collision);
    return contacts ? contacts->SerializeAsString() : "";
  }

 private:
  using Params = gz::physics::SetContactPropertiesCallbackFeature::ContactSurfaceParams<
      gz::physics::FeaturePolicy3d>;

  struct Surface {
    bool ours = false, scripted = false, reports = false;
    double friction = 0, restitution = 0;
    Entity family = gz::sim::kNullEntity;  // surfaces of one family pass through each other
    const gz::math::Pose3d *pose = &gz::math::Pose3d::Zero;
    const Vector3d *linear = &Vector3d::Zero, *angular = &Vector3d::Zero;

    Vector3d VelocityAt(const Vector3d &point) const { return *linear + angular->Cross(point - pose->Pos()); }
  };

  double OwnRestitution(Entity collision) const {
    auto *description = ecm.Component<components::CollisionElement>(collision);
    auto element = description ? description->Data().Element() : nullptr;
    for (auto name : {"surface", "bounce", "restitution_coefficient"})
      if (element) element = element->FindElement(name);
    return element ? element->Get<double>() : 0;
  }

  const Surface &Find(Entity collision) const {
    static const Surface unknown;
    auto found = surfaces.find(collision);
    return found == surfaces.end() ? unknown : found->second;
  }

  // The normal points from b to a.
  void OnContact(Entity idA, Entity idB, const Vector3d &point, const Vector3d &normal, double depth,
                 Params &params) {
    const Surface &a = Find(idA), &b = Find(idB);
    if (!a.ours && !b.ours) return;  // every listener hears of every contact that any system has asked for
    if (a.family != gz::sim::kNullEntity && a.family == b.family) {
      params.contactSurfaceMotionVelocity = Eigen::Vector3d(-1e6, 0, 0);
      params.frictionCoeff = params.secondaryFrictionCoeff = 0;
      return;
    }

    const Pair pair = std::minmax(idA, idB);
    const bool isNew = !before.count(pair);
    if (now.insert(pair).second && isNew) {
      const Vector3d towardsFirst = idA < idB ? normal : -normal;
      began[pair] = {towardsFirst.X(), towardsFirst.Y(), towardsFirst.Z()};
      // Forces are known only after the solver has run, and only to a collision that asks for them.
      if (a.reports || b.reports) ecm.CreateComponent(a.reports ? idA : idB, components::ContactSensorData());
    }

    const Vector3d velocityA = a.VelocityAt(point), velocityB = b.VelocityAt(point);
    const Vector3d relative = velocityB - velocityA;
    const auto &given = params.firstFrictionalDirection.value();
    Vector3d first(given.x(), given.y(), given.z());
    params.restitutionCoeff = (a.restitution + b.restitution) / 2;
    if (a.ours && b.ours) {
      params.frictionCoeff = params.secondaryFrictionCoeff = (a.friction + b.friction) / 2;
      // DART limits friction along two directions apart, which is exact only if one follows the slip.
      if (relative.Cross(normal).SquaredLength() > 1e-6) first = relative;
    } else {
      const double friction = a.ours ? a.friction : b.friction;
      params.frictionCoeff = std::min(*params.frictionCoeff, friction);
      params.secondaryFrictionCoeff = std::min(*params.secondaryFrictionCoeff, friction);
    }
    for (const Vector3d &fallback : {Vector3d::UnitX, Vector3d::UnitY})
      if (first.Cross(normal).SquaredLength() < 1e-8) first = fallback;
    const Vector3d second = first.Cross(normal).Normalized();
    first = normal.Cross(second);
    params.firstFrictionalDirection = Eigen::Vector3d(first.X(), first.Y(), first.Z());

    // To DART a scripted surface stands still, so it is told the motion, and the bounce that goes with it.
    const Vector3d motion = (b.scripted ? velocityB : Vector3d::Zero) - (a.scripted ? velocityA : Vector3d::Zero);
    double push = motion.Dot(normal);
    const double bounce = *params.restitutionCoeff * relative.Dot(normal);
    const bool bounces = bounce > 0.1;  // DART's own threshold
    if (bounces && std::abs(push) > 1e-9) push += bounce, params.restitutionCoeff = 0;
    // DART undoes penetration at 1 mm/s at most. Its setting for that would change the user's robot too.
    if (!bounces && !isNew && a.ours && b.ours) push += std::clamp(5 * (depth - 1e-4), 0.0, 0.5);
    params.contactSurfaceMotionVelocity.value() += Eigen::Vector3d(push, motion.Dot(first), motion.Dot(second));
  }

  gz::sim::EntityComponentManager &ecm;
  gz::sim::EventManager &events;
  gz::common::ConnectionPtr connection;
  bool wasCalled = false;
  std::unordered_map<Entity, Surface> surfaces;
  std::set<Pair> now, before;
  std::map<Pair, std::array<double, 3>> began;  // with a normal that points to the first
};
