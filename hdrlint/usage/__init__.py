"""Which includes a file lacks, and a verdict on each that it has."""
