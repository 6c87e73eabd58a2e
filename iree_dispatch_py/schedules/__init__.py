"""Schedules: how IREE's CPU back end tiles and vectorizes each kernel."""
