"""The kinds of `create_shape`, each a function whose parameters are that kind's options.

A function gives only proportions: `catalog.build` centres its mesh and stretches it to the size.
"""
