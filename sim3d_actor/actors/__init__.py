"""Actors and groups as users see them: their properties, and building, copying and saving them."""
