"""A function as Python objects: read once, edited freely, and written back in one step."""
