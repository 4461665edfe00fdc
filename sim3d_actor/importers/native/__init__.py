"""The program that `child_process` starts, with a module for each native parser.

It runs apart from the package and imports nothing of it, so that it starts quickly. Each parser has a
function `parse(path, *arguments)`, whose result is made only of Python's built-in types.
"""
