"""The ways in: the `sim3d` command, and the plugin in `gz sim`."""
