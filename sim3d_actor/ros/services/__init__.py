"""The services that read and change actors. Each is a function from a request to the fields of its reply."""
