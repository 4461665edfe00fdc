"""The file formats of scenes and saved actors: YAML that knows its lines, MAT, and user data."""
