"""The include graph: which file each include names, and what each file reaches."""
