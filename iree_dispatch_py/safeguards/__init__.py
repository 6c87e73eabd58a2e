"""Changes to a program around IREE's own passes, which would otherwise compute it wrongly."""
