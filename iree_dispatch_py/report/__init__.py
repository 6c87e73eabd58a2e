"""Explanations of a partition: remarks, JSON, a page and a graph, all from the same decisions."""
