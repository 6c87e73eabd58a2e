"""Specialization of stream dispatches: read the exports, plan their tables, then rewrite."""
