"""What the node publishes, a file for each topic or family of topics."""
