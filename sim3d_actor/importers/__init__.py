"""Model files as trees of shapes. `model_file.read_model` is the way in.

Each format has a module with a function `read(path, sources)`, which returns the file's own tree of
`FileNode`s. `model_tree` then turns that into what actors can hold.
"""
