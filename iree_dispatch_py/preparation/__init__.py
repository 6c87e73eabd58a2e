"""Takes a front end's raw linalg to the state in which regions are worth forming."""
