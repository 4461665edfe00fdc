"""Checks of what users pass: one each for numbers, flags, choices and paths."""
