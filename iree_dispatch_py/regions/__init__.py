"""From groups of ops to `flow.dispatch.region` ops, planned on the graph before any is written."""
