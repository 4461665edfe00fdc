"""Roads: their lanes, surface and markings, and where on them something is."""
