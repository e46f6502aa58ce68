"""One module for each command, with its name. `run` takes the options, and returns the exit code."""
