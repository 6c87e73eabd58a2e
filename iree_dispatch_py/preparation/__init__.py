"""The steps of the pipeline around forming and cloning: fusion before, and tidying after."""
