# A contact began, or touched in a new place. If both sides report hits, each gets its own message.

std_msgs/Header header        # simulation time of the contact, and the world's frame
string actor_name
uint64 actor_id
string other_name             # an actor, or another Gazebo model
uint64 other_id
geometry_msgs/Point location  # m, in the world
geometry_msgs/Vector3 normal  # unit length, from the other towards the actor
float64 impulse               # N s along the normal; 0 if neither side is a free body
float64 closing_speed         # m/s at which the two surfaces came together, along the normal
