"""Decides which ops share a dispatch: a policy what is worthwhile, `legality` what is safe."""
