// What happens where two collisions touch. Gazebo offers this hook to C++ only.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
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
  using Pair = std::pair<uint64_t, uint64_t>;  // of owners, the lower id first
  using Triple = std::array<double, 3>;
  // Is a contact on a mesh's true surface? It gets the point, the outward normal and the other shape's centre.
  using Judge = std::function<bool(Triple, Triple, Triple, double depth)>;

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
  // `centre` is in that frame. The collisions of one `owner` touch as one.
  void Describe(Entity collision, uint64_t owner, Entity probe, bool ours, bool scripted, bool reports,
                double friction, double restitution, Entity family, Triple centre, Judge judge) {
    const auto &pose = scripted ? ecm.ComponentDefault<components::Pose>(probe)->Data()
                                : ecm.ComponentDefault<components::WorldPose>(probe)->Data();
    surfaces[collision] = {
        ours, scripted, reports, friction, ours ? restitution : OwnRestitution(collision), family,
        owner, family ? family : probe, {centre[0], centre[1], centre[2]}, judge, &pose,
        &ecm.ComponentDefault<components::WorldLinearVelocity>(probe)->Data(),
        &ecm.ComponentDefault<components::WorldAngularVelocity>(probe)->Data()};
  }

  void Forget(Entity collision) { surfaces.erase(collision); }

  // Of the physics step just run: the points of each reporting pair that touches in a new place, the pairs that
  // began and that ceased to touch, and the forces at those points, as gz.msgs.Contacts.
  auto Changes(double duration) {
    if (wasCalled) ListenLast();  // only then, since Gazebo frees old connections when it makes a call
    std::map<Pair, std::vector<std::array<double, 8>>> points;
    std::vector<Pair> began, ended;
    for (auto entry = meetings.begin(); entry != meetings.end();) {
      auto &[pair, meeting] = *entry;
      const bool touches = !meeting.now.empty();
      if (touches != std::exchange(meeting.touched, touches)) (touches ? began : ended).push_back(pair);
      if (std::exchange(meeting.hasNews, false))
        for (const auto &[p, n, closing, isNewPlace, age] : meeting.now)
          points[pair].push_back({p.X(), p.Y(), p.Z(), n.X(), n.Y(), n.Z(), closing, double(isNewPlace)});
      for (Touch &old : std::exchange(meeting.lately, meeting.now))
        if ((old.age += duration) < kMemory && !Faces(meeting.now, old.normal, kSameSide))
          meeting.lately.push_back(old);
      meeting.now.clear();
      entry = meeting.lately.empty() ? meetings.erase(entry) : std::next(entry);
    }
    std::vector<std::string> forces;
    for (Entity collision : std::exchange(sensors, {})) {
      if (auto *data = ecm.Component<components::ContactSensorData>(collision))
        forces.push_back(data->Data().SerializeAsString());
      ecm.RemoveComponent<components::ContactSensorData>(collision);
    }
    propsBefore = std::exchange(props, {});
    step = duration;
    return std::tuple(points, began, ended, forces);
  }

 private:
  using Params = gz::physics::SetContactPropertiesCallbackFeature::ContactSurfaceParams<
      gz::physics::FeaturePolicy3d>;

  static constexpr double kSameSide = 0.866, kMemory = 0.1;  // the cosine of 30°; seconds

  struct Surface {
    bool ours = false, scripted = false, reports = false;
    double friction = 0, restitution = 0;
    Entity family = gz::sim::kNullEntity;  // surfaces of one family pass through each other
    uint64_t owner = 0, body = 0;
    Vector3d centre;
    Judge judge;
    const gz::math::Pose3d *pose = &gz::math::Pose3d::Zero;
    const Vector3d *linear = &Vector3d::Zero, *angular = &Vector3d::Zero;

    Vector3d VelocityAt(const Vector3d &point) const { return *linear + angular->Cross(point - pose->Pos()); }
  };

  struct Touch { Vector3d point, normal; double closing; bool isNewPlace; double age; };
  struct Meeting { std::vector<Touch> now, lately; bool touched = false, hasNews = false; };
  struct Prop { Vector3d normal; double speed; };  // a contact that cannot give way, and how fast it comes on

  static bool Faces(const std::vector<Touch> &touches, const Vector3d &normal, double cosine) {
    return std::any_of(touches.begin(), touches.end(), [&](auto &each) { return each.normal.Dot(normal) > cosine; });
  }

  // A place is new if it faces another way than those touched lately. One that faces the same way must be
  // elsewhere, and be struck squarely, as when a box topples: a glancing one is the next facet of a mesh.
  bool IsNewPlace(const Meeting &meeting, const Touch &touch, const Surface &a, const Surface &b) const {
    const bool isSquare = touch.closing > std::max(0.25, a.linear->Distance(*b.linear) / 2);
    const double near = isSquare ? 0.02 + 2 * step * a.VelocityAt(touch.point).Length() : INFINITY;
    return touch.closing > 0.005 && std::none_of(meeting.lately.begin(), meeting.lately.end(), [&](auto &old) {
      return old.normal.Dot(touch.normal) > kSameSide && old.point.Distance(touch.point) < near;
    });
  }

  // ODE collides each triangle alone, so the seams of a mesh and the far side of a sheet stand in the way.
  bool IsPhantom(const Surface &mesh, const Surface &other, Vector3d point, Vector3d outward, double depth) const {
    if (!mesh.judge) return false;
    auto local = [&](Vector3d v) { return v = mesh.pose->Rot().RotateVectorReverse(v), Triple{v.X(), v.Y(), v.Z()}; };
    const Vector3d origin = mesh.pose->Pos(), travel = (*other.linear - mesh.VelocityAt(point)) * step;
    const Vector3d centre = other.pose->CoordPositionAdd(other.centre) - travel;
    return !mesh.judge(local(point - origin), local(outward), local(centre - origin), depth);
  }

  // Squeezed between props, a body would leave at any speed that it takes. So the one that comes on gives way.
  double Unwedged(const Surface &self, const Surface &other, const Vector3d &normal, const Vector3d &motion,
                  double push, double friction) {
    if (self.scripted) return push;
    Prop prop{normal, other.scripted ? push : -INFINITY};
    for (const Prop &behind : propsBefore[other.body])  // a body that is propped is a prop itself
      if (!other.scripted && behind.normal.Dot(normal) > kSameSide) prop.speed = std::max(prop.speed, behind.speed);
    double limit = push;
    for (auto *known : {&propsBefore, &props})
      for (const Prop &facing : (*known)[self.body]) {
        // What moves along the facing prop, as a foot over the floor, takes the body with it and squeezes nothing.
        const double squeeze = prop.speed + facing.speed - motion.Dot(facing.normal + normal);
        const double gap = (facing.normal + normal).Length();  // about the wedge's angle
        const double slipsOut = gap > 2 * friction ? gap : 0;  // or else friction locks it
        if (gap < 1 && squeeze > 0) limit = std::min(limit, push - squeeze * (1 - slipsOut));
      }
    if (std::isfinite(prop.speed)) props[self.body].push_back(prop);
    for (const Prop &old : propsBefore[self.body])
      if (old.normal.Dot(normal) > kSameSide) return std::max(limit, std::min(push, 0.0));
    return limit;  // the other prop does not know of this one yet, so even a wall gives way for one step
  }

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
    const Pair pair = std::minmax(a.owner, b.owner);
    Meeting &meeting = meetings[pair];
    const Vector3d velocityA = a.VelocityAt(point), velocityB = b.VelocityAt(point);
    const Vector3d relative = velocityB - velocityA;
    Touch touch{point, a.owner < b.owner ? normal : -normal, relative.Dot(normal), false, 0};
    const bool isKnown = Faces(meeting.lately, touch.normal, 0.9999), isNew = !meeting.touched;
    if ((a.family != gz::sim::kNullEntity && a.family == b.family) ||
        (!isKnown && (IsPhantom(a, b, point, -normal, depth) || IsPhantom(b, a, point, normal, depth)))) {
      params.contactSurfaceMotionVelocity = Eigen::Vector3d(-1e6, 0, 0);
      params.frictionCoeff = params.secondaryFrictionCoeff = 0;
      return;
    }

    touch.isNewPlace = IsNewPlace(meeting, touch, a, b);
    meeting.now.push_back(touch);
    if ((a.reports || b.reports) && (isNew || touch.isNewPlace)) {
      meeting.hasNews = true;
      // Forces are known only after the solver has run, and only to a collision that asks for them.
      const Entity sensor = a.reports ? idA : idB;
      if (sensors.insert(sensor).second) ecm.CreateComponent(sensor, components::ContactSensorData());
    }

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
    push = std::min(Unwedged(a, b, normal, motion, push, *params.frictionCoeff),
                    Unwedged(b, a, -normal, -motion, push, *params.frictionCoeff));
    params.contactSurfaceMotionVelocity.value() += Eigen::Vector3d(push, motion.Dot(first), motion.Dot(second));
  }

  gz::sim::EntityComponentManager &ecm;
  gz::sim::EventManager &events;
  gz::common::ConnectionPtr connection;
  bool wasCalled = false;
  std::unordered_map<Entity, Surface> surfaces;
  std::map<Pair, Meeting> meetings;
  std::unordered_map<Entity, std::vector<Prop>> props, propsBefore;  // by body
  std::set<Entity> sensors;
  double step = 0;  // s
};
