version: 1
actors:
- name: cart
  coordinate_system: SAE
  translation: [1.0, 2.0, -3.0]
  rotation: [0.1, 0.2, 0.3]
  shape:
    type: cylinder
    size: [1.0, 1.0, 2.0]
    segments: 6
  texture: ./cart.assets/2887c8b29e54f8cb8cfc39f8c751404a.png
  texture_transform:
    position: [0.0, 0.0]
    velocity: [0.0, 0.0]
    scale: [2.0, 2.0]
    angle: 0.0
  label: 7
  mass: 5.0
  physics: true
  user_data:
    sim3d_type: dict
    items:
    - [id, 7]
    - - gains
      - sim3d_type: numpy
        dtype: <f8
        shape: [7, 10]
        data: ./cart.assets/7b7229f3c52ce917065ee6a87671dbca.npz
    - - 3
      - sim3d_type: tuple
        items: [null, é, 0.5]
    - - x y
      - [true]
  children:
  - name: '007'
    coordinate_system: ROS
    shape: {type: mesh, arrays: ./cart.assets/be280155c61d6df06918d5d170b6e4ac.npz}
    color: [1.0, 0.0, 0.0]
